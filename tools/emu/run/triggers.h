/* SPDX-License-Identifier: GPL-2.0 */
/* Counting the hits of the start and the stops, over all threads of all processes. */
#ifndef DSTRACE_EMU_RUN_TRIGGERS_H
#define DSTRACE_EMU_RUN_TRIGGERS_H

#include "base/state.h"

enum hit {
	HIT_COUNTED,
	HIT_STARTS,
	HIT_AFTER_START, /* the trace has started, but not yet this thread's; nothing is counted */
	HIT_STOPS,
	HIT_AFTER_STOP,
};

/* The thread's next instruction is a place of these @triggers. It never waits. */
enum hit triggers_count(struct thread *thread, unsigned int triggers);

/* After HIT_STARTS or HIT_AFTER_START. The thread's trace begins with its next instruction. */
void triggers_start(struct thread *thread, enum hit hit);

#endif
