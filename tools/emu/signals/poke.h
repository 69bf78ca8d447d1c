/* SPDX-License-Identifier: GPL-2.0 */
/* A poke is a signal that brings a thread back to the translator. The program never sees it. */
#ifndef DSTRACE_EMU_SIGNALS_POKE_H
#define DSTRACE_EMU_SIGNALS_POKE_H

#include "base/libc.h"
#include "base/state.h"
#include "emu/poke_mark.h"

static inline bool is_poke(const siginfo_t *info)
{
	return info->si_signo == POKE_SIGNAL && info->si_code == SI_QUEUE &&
	       info->si_errno == POKE_MARK;
}

/* Once the process is to leave, its threads are poked. */
static inline bool is_poke_due(const struct thread *thread)
{
	return shared_load(&thread->process->leaving) || !pool_is_read(space.pool);
}

/* With @why, the thread's process leaves for that enum pool_miss. 0 or a negative errno. */
static inline long poke(pid_t pid, pid_t tid, int why)
{
	siginfo_t info = poke_info(why);

	return sys(rt_tgsigqueueinfo, pid, tid, POKE_SIGNAL, &info);
}

/*
 * Where there is no handler a poke would kill. So another process counts itself in @tracer->pokers,
 * and pokes only if the outcome is still OUTCOME_EXITED. The thread sets another and then calls
 * this, after which each poke is pending or has come.
 */
static inline void await_pokes(struct emu_tracer *tracer)
{
	/* One may have been killed meanwhile. */
	for (int naps = 0; shared_load(&tracer->pokers) && naps < 2000; naps++)
		nap(1000000);
}

#endif
