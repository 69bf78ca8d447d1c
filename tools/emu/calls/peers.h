/* SPDX-License-Identifier: GPL-2.0 */
/* Other processes of the trace, which a program is about to look at or to act on. */
#ifndef DSTRACE_EMU_CALLS_PEERS_H
#define DSTRACE_EMU_CALLS_PEERS_H

#include "base/state.h"

/* Each does nothing unless thread @id is of such a process. A signal ends the wait. */

/* An exec seems complete to the parent before our loader has put the program in place. */
void peer_await_program(struct thread *thread, pid_t id);

/* Makes that process leave, and waits for it. */
void peer_set_free(struct thread *thread, pid_t id, enum pool_miss why);

#endif
