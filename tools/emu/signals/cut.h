/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A system call that we have cut short, to attach or with a signal that the program must not see.
 * The program's registers are then those before the call, which goes on as if nothing had happened.
 */
#ifndef DSTRACE_EMU_SIGNALS_CUT_H
#define DSTRACE_EMU_SIGNALS_CUT_H

#include "base/state.h"

/* Whether the program must not see the held signal. Then no call may fail with EINTR for it. */
bool cut_is_unseen(const struct thread *thread);

/* For our handler. The call has failed with EINTR, or the kernel has stepped back to it. */
void cut_note_failed(struct thread *thread);
void cut_note_rewound(struct thread *thread);

/* For our handler too: it returns from there if rt_sigreturn would lose a deadline. */
void cut_keep_deadline(struct thread *thread, const struct context *context);

/* True if the kernel has lost the deadline all the same. The thread then makes its call anew. */
bool cut_start_again(struct thread *thread, long result);

/* Before the program's handler runs: fails the call, if the kernel would have. */
void cut_interrupt(struct thread *thread, const struct action *action);

#endif
