/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A trigger is the start, or a stop that is counted. It has places: the addresses where execution
 * enters it. Any other stop is a range, which takes no breakpoint; see live/ranges.h.
 */
#ifndef DSTRACE_LIVE_TRIGGERS_H
#define DSTRACE_LIVE_TRIGGERS_H

#include "live/recorder_state.h"

/* Refuses a bad form, and triggers that this recorder's source or backend cannot have. */
int triggers_check(const struct dstrace_recorder *recorder, struct dstrace_error *error);

/*
 * Finds the ranges and the triggers in @command and its libraries, or else in what @pid has mapped.
 * Call it before the first tracer is made.
 */
int triggers_resolve(struct dstrace_recorder *recorder, const char *command, pid_t pid,
		     struct dstrace_error *error);

#endif
