/* SPDX-License-Identifier: GPL-2.0 */
/* The report: how a command ended, and for each task that went wrong, how it got there. */
#ifndef REPORT_H
#define REPORT_H

#include <dstrace/recorder.h>

/* What the one who ran the command knows, even where the recording has no moments. */
struct witness {
	const struct dstrace_recorder_status *recorder;
	pid_t pid;  /* of the command, if it has ended; or 0 */
	int status; /* as wait() gives it */
};

/* @witness may be NULL. Returns as show_trace() does. */
int report_print(struct dstrace_trace *trace, const struct witness *witness, int fd);

#endif
