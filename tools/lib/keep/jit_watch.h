/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Follows the processes that make code, to save the names that each has given it. A map is read
 * when its process has ended, or the trace has, so its folder is held open until then: it may be
 * in a container that is gone by that time.
 */
#ifndef DSTRACE_KEEP_JIT_WATCH_H
#define DSTRACE_KEEP_JIT_WATCH_H

#include <dstrace/writer.h>

#include "base/array.h"
#include "base/table.h"

struct jit_process;

/* The lines of one process's map and jitdump. */
struct jit_names {
	pid_t pid;
	void *packed; /* a zstd frame, to be freed */
	size_t size;
};

/* It starts as all zeros. */
struct jit_watch {
	ARRAY(struct jit_process *) watched;
	ARRAY(struct jit_names) ended;
	struct table finished; /* the time when each process was found to have ended, by pid */
};

/* @located is the mapped file if the module has handed it over, or else -1. */
void jit_watch_notice(struct jit_watch *watch, const struct dstrace_origin *at,
		      const struct dstrace_writer_mapping *mapping, int located);

/* Adds the names of the processes that have ended, or of @all, to @watch->ended. */
void jit_watch_poll(struct jit_watch *watch, bool all);

void jit_watch_free(struct jit_watch *watch);

#endif
