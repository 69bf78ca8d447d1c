/* SPDX-License-Identifier: GPL-2.0 */
/* What dstrace run prints for a command that was interrupted or timed out, and for -p. */
#ifndef INTERRUPTED_H
#define INTERRUPTED_H

#include "recording_state.h"

/* Call it before the recording is prepared. It does nothing unless the default report is wanted. */
void interrupted_watch(struct recording *recording);

/* Whether the finished recording calls for interrupted_print(), and not for a report of its end. */
bool interrupted_applies(const struct recording *recording);

/* Prints where each thread of @trace is. False after a message. */
bool interrupted_print(struct recording *recording, struct dstrace_trace *trace);

#endif
