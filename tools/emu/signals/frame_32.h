/* SPDX-License-Identifier: GPL-2.0 */
/* As frame_64.h, for a 32-bit program. Its frames have two layouts, by SA_SIGINFO. */
#ifndef DSTRACE_EMU_SIGNALS_FRAME_32_H
#define DSTRACE_EMU_SIGNALS_FRAME_32_H

#include "base/state.h"

bool frame_push_32(struct thread *thread, const struct action *action, uint64_t mask);
bool frame_pop_32(const struct thread *thread, bool has_info, struct context *context);

#endif
