// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "emu/peek.h"
#include "emu/poke_mark.h"

/* In an exec, or on its way out, it has no handler for a poke and perhaps another program. */
static bool is_translated(struct emu_tracer *tracer)
{
	return tracer_is_live(tracer) && shared_load(&tracer->outcome) == OUTCOME_EXITED;
}

bool peek_at_call(struct pool *pool, struct emu_tracer *tracer, struct dstrace_log_moment *moment)
{
	uint32_t calls = shared_load(&tracer->calls);

	if (!(calls & 1) || !is_translated(tracer) || !pool_open_rings(pool, tracer->index) ||
	    !tracer_try_flush(pool, tracer))
		return false;
	*moment = tracer->in_call;
	moment->header = (struct dstrace_log_header){
		.type = DSTRACE_LOG_MOMENT,
		.size = sizeof(*moment),
		.cpu = -1,
		.pid = tracer->pid,
		.tid = tracer->tid,
		.time = clock_in_ns(CLOCK_MONOTONIC),
		.position = shared_load(&tracer->control.data.head),
	};
	moment->occasion = DSTRACE_AT_LOOK;
	/* Pairs with the fence in moment_enter_call(). */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return shared_load(&tracer->calls) == calls;
}

bool peek_by_poke(struct emu_tracer *tracer)
{
	siginfo_t info = poke_info(POKE_ONLY);
	bool poked;

	shared_store(&tracer->look_due, true);
	__atomic_add_fetch(&tracer->pokers, 1, __ATOMIC_SEQ_CST);
	poked = is_translated(tracer) &&
		!syscall(SYS_rt_tgsigqueueinfo, tracer->pid, tracer->tid, POKE_SIGNAL, &info);
	__atomic_sub_fetch(&tracer->pokers, 1, __ATOMIC_SEQ_CST);
	return poked || !__atomic_exchange_n(&tracer->look_due, false, __ATOMIC_SEQ_CST);
}
