/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What makes a signal a poke; see tools/emu/signals/poke.h. The recorder sends them too. */
#ifndef DSTRACE_EMU_POKE_MARK_H
#define DSTRACE_EMU_POKE_MARK_H

#include <signal.h>

/* One of ALWAYS_CAUGHT. */
#define POKE_SIGNAL SIGILL
/* In si_errno, which is otherwise 0. Another process may send one, with SI_QUEUE. */
#define POKE_MARK 0x64737472
/* As the reason: the process need not leave. */
#define POKE_ONLY (-1)

static inline siginfo_t poke_info(int why)
{
	siginfo_t info = { .si_signo = POKE_SIGNAL, .si_errno = POKE_MARK, .si_code = SI_QUEUE };

	info.si_int = why;
	return info;
}

#endif
