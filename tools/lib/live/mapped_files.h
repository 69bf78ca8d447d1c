/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Passing the files that tasks map to the writer's keeper, while they can still be had. */
#ifndef DSTRACE_LIVE_MAPPED_FILES_H
#define DSTRACE_LIVE_MAPPED_FILES_H

#include "live/recorder_state.h"

/* Has the tracers that are requested from now on hand over their files. */
void files_ask(struct dstrace_recorder *recorder);

/*
 * Reads the files of a process, or of all with -1, before tracing starts. That can take seconds,
 * in which rings would fill.
 */
void files_read_early(struct dstrace_writer *writer, pid_t pid);

/* Takes the files that the source has handed over, and the maps of JITs that have ended. */
void files_collect(struct dstrace_recorder *recorder);

/* For a flight recorder: looks at the mappings among @size bytes of new log records. */
void files_notice(struct dstrace_recorder *recorder, const char *log, size_t size);

#endif
