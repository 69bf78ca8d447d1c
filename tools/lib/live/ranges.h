/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Resolving the address ranges and stops that the user has named. */
#ifndef DSTRACE_LIVE_RANGES_H
#define DSTRACE_LIVE_RANGES_H

#include <linux/dstrace.h>

#include <dstrace/recorder.h>

/*
 * Turns the ranges and stops of its options into those of its settings. Functions are
 * looked for in @command and its libraries, or else in what @pid has mapped; with
 * neither, only in the kernel. A range in a file holds a descriptor until the close.
 */
int ranges_resolve(struct dstrace_recorder *recorder, const char *command, pid_t pid,
		   struct dstrace_error *error);
void ranges_close(struct dstrace_ioc_attach *request);

#endif
