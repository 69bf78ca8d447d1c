// SPDX-License-Identifier: GPL-2.0
#include "run/triggers.h"
#include "base/notes.h"

/* Returns how many hits are still missing after this one, or -1 if none was missing. */
static int64_t add_hit(unsigned int trigger)
{
	struct pool_triggers *triggers = &space.pool->triggers;
	uint64_t hit = __atomic_add_fetch(&triggers->hits[trigger], 1, __ATOMIC_SEQ_CST);

	return hit > triggers->counts[trigger] ? -1 : (int64_t)(triggers->counts[trigger] - hit);
}

enum hit triggers_count(struct thread *thread, unsigned int triggers)
{
	enum hit hit = HIT_COUNTED;
	int64_t missing;

	if (shared_load(&thread->tracer->held)) {
		if (pool_has_started(space.pool))
			return HIT_AFTER_START;
		if (!(triggers & 1U << DSTRACE_TRIGGER_START))
			return HIT_COUNTED;
		missing = add_hit(DSTRACE_TRIGGER_START);
		return missing < 0 ? HIT_AFTER_START : missing ? HIT_COUNTED : HIT_STARTS;
	}
	for (unsigned int i = DSTRACE_TRIGGER_START + 1; i < DSTRACE_MAX_TRIGGERS; i++) {
		missing = triggers & 1U << i ? add_hit(i) : 1;
		if (!missing)
			return HIT_STOPS;
		if (missing < 0)
			hit = HIT_AFTER_STOP;
	}
	return hit;
}

void triggers_start(struct thread *thread, enum hit hit)
{
	struct dstrace_log_header reached;
	struct pool *pool = space.pool;

	/* This is dropped with the rest, and the return from it tells where the thread is. */
	journal_enter_kernel(thread, NOTE_INTERRUPT);
	if (hit == HIT_STARTS)
		tracer_log(pool, thread->tracer, DSTRACE_LOG_REACHED, &reached, sizeof(reached));
	tracer_start(pool, thread->tracer);
	/* Whatever this thread makes another do from now on must be in the trace. */
	for (uint32_t i = 0; hit == HIT_STARTS && i < shared_load(&pool->used); i++) {
		if (tracer_is_live(pool_tracer(pool, i)) && pool_open_rings(pool, i))
			tracer_start(pool, pool_tracer(pool, i));
	}
}
