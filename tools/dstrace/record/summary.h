/* SPDX-License-Identifier: GPL-2.0 */
/* What run and record say on standard error once the trace is over. */
#ifndef VERDICT_H
#define VERDICT_H

#include <dstrace/recorder.h>
#include <dstrace/trace.h>

/* One line for each way in which the trace is incomplete. */
void verdict_losses(const struct dstrace_recorder_status *status);

/* How a crashed thread died, and where. */
void verdict_crash(const struct dstrace_recorder_status *status, struct dstrace_trace *trace);

#endif
