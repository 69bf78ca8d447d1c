/* SPDX-License-Identifier: GPL-2.0 */
/* What run and record say on standard error once the trace is over. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include <dstrace/recorder.h>
#include <dstrace/trace.h>

/* One line for each way in which the trace is incomplete. */
void summary_print_losses(const struct dstrace_recorder_status *status);

/* How a crashed thread died, and where. */
void summary_print_crash(const struct dstrace_recorder_status *status, struct dstrace_trace *trace);

#endif
