/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of signals, and the translator's own calls about them. */
#ifndef DSTRACE_EMU_SIGNALS_MASKS_H
#define DSTRACE_EMU_SIGNALS_MASKS_H

#include "base/state.h"

#define SIGNAL_COUNT   64
#define BIT_OF(signal) (1ULL << ((signal)-1))
#define UNBLOCKABLE    (BIT_OF(SIGKILL) | BIT_OF(SIGSTOP))

/*
 * Those that an instruction raises. The kernel would kill a thread that blocks or ignores one, in
 * the middle of translated code. So the translator catches them, and keeps what the program asked.
 */
#define ALWAYS_CAUGHT                                                                           \
	(BIT_OF(SIGILL) | BIT_OF(SIGTRAP) | BIT_OF(SIGBUS) | BIT_OF(SIGFPE) | BIT_OF(SIGSEGV) | \
	 BIT_OF(SIGSYS))
#define DUMPS_CORE \
	(ALWAYS_CAUGHT | BIT_OF(SIGQUIT) | BIT_OF(SIGABRT) | BIT_OF(SIGXCPU) | BIT_OF(SIGXFSZ))
/* These are caught for a last look at each thread; see signals/parting.h. */
#define ASKS_TO_END (BIT_OF(SIGINT) | BIT_OF(SIGTERM) | BIT_OF(SIGHUP))

/* guest_copy() needs the two. */
#define ALL_BUT_FAULTS (~(BIT_OF(SIGSEGV) | BIT_OF(SIGBUS)))

#define DEFAULT_HANDLER 0
#define IGNORE_HANDLER	1

/* The kernel has these, and the C library's headers do not. */
#define FLAG_RESTORER	0x04000000
#define FLAG_AUTODISARM (1U << 31)

/* Both return the old mask. */
static inline uint64_t mask_change(int how, uint64_t mask)
{
	uint64_t old = 0;

	sys(rt_sigprocmask, how, &mask, &old, sizeof(mask));
	return old;
}

static inline uint64_t mask_set(uint64_t mask)
{
	return mask_change(SIG_SETMASK, mask);
}

/*
 * Blocks @more, unless a signal has come first and is held. mask_set(*@old) undoes it. The handler
 * of such a signal has blocked them all already, and the program's mask is with the signal.
 */
static inline bool mask_block_first(const struct thread *thread, uint64_t more, uint64_t *old)
{
	*old = mask_change(SIG_BLOCK, more);
	return !shared_load(&thread->holding);
}

/* Makes a signal pending again, for this thread. */
static inline void signal_again(const struct thread *thread, const siginfo_t *info)
{
	sys(rt_tgsigqueueinfo, thread->pid, thread->tid, info->si_signo, info);
}

#endif
