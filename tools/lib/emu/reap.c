// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <signal.h>

#include "emu/reap.h"

/* How long the end of a trace waits for locks in all. A holder may have been stopped by a signal.
 */
#define MOST_WAITS 2000
#define WAIT_US	   500

/* A thread that calls exec loses its id unless it is the first, so the outcome is read last. */
static bool has_died(struct emu_tracer *tracer)
{
	pid_t pid = tracer->pid, tid = tracer->tid;

	if (tid != pid && (!tgkill(pid, tid, 0) || errno != ESRCH))
		return false;
	return (tid != pid && shared_load(&tracer->outcome) != OUTCOME_EMULATED) ||
	       process_has_died(pid);
}

/* The id that a holder has in an inner PID namespace means nothing here. */
static bool try_lock(struct emu_tracer *tracer)
{
	int32_t holder = shared_load(&tracer->lock);

	if (holder == HOLDER_THREAD && !has_died(tracer))
		return false;
	if (holder > 0 && !process_has_died(tracer->nested ? tracer->pid : holder))
		return false;
	return tracer_take_lock(tracer, holder, HOLDER_RECORDER);
}

static void reap_if_dead(struct pool *pool, struct emu_tracer *tracer)
{
	if (!has_died(tracer) || !pool_open_rings(pool, tracer->index) || !try_lock(tracer))
		return;
	/* Again, since tracer_resume() may have changed its id. */
	if (has_died(tracer))
		tracer_end(pool, tracer, tracer->outcome);
	else
		tracer_unlock(tracer);
}

/* A child of the claimer may still be looking at it, so it is reused only as a last resort. */
static void free_if_abandoned(struct pool *pool, struct emu_tracer *tracer)
{
	pid_t claimer = shared_load(&tracer->claimer);

	if (shared_load(&pool->used) == pool->capacity && claimer && process_has_died(claimer) &&
	    shared_load(&tracer->state) == TRACER_CLAIMED)
		tracer_unclaim(tracer);
}

void reap_dead(struct pool *pool)
{
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);

		if (tracer_is_live(tracer))
			reap_if_dead(pool, tracer);
		else if (shared_load(&tracer->state) == TRACER_CLAIMED)
			free_if_abandoned(pool, tracer);
	}
}

static enum tracer_outcome outcome_when_cut(struct emu_tracer *tracer)
{
	enum tracer_outcome outcome = shared_load(&tracer->outcome);

	if (outcome == OUTCOME_PRIVILEGED || outcome == OUTCOME_NATIVE || has_died(tracer))
		return outcome;
	return OUTCOME_DETACHED;
}

void reap_all(struct pool *pool)
{
	unsigned int waits = 0;

	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);

		while (tracer_is_live(tracer)) {
			if (pool_open_rings(pool, i) && try_lock(tracer))
				tracer_end(pool, tracer, outcome_when_cut(tracer));
			else if (waits++ < MOST_WAITS)
				shared_wait(&pool->closed, true, WAIT_US);
			else
				shared_store(&tracer->control.ended, 1);
		}
		shared_wake(&tracer->control.waiting);
	}
}
