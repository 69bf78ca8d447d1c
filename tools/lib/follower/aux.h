/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A task's AUX buffer, which holds its PT or BTS. Positions count bytes, and never wrap. */
#ifndef DSTRACE_FOLLOWER_AUX_H
#define DSTRACE_FOLLOWER_AUX_H

#include "follower/task.h"

/* The body of PERF_RECORD_AUX. */
struct aux_chunk {
	uint64_t position;
	uint64_t size;
	uint64_t flags;
};

/* Sends what has not been sent or dropped of @chunk. */
void aux_take(struct task *task, const struct aux_chunk *chunk);

/*
 * @mapping was made at follower.time, while @chunk was being written. Sends what surely came before
 * it, and drops what may have come on either side, as a gap. What surely came after stays for
 * aux_take().
 */
void aux_split(struct task *task, const struct aux_chunk *chunk,
	       const struct dstrace_writer_mapping *mapping, uint32_t reason);

/* After a loss: drops all that is unread, logs a gap, and traces anew. */
void aux_restart(struct task *task, uint32_t reason);

/* Logs a gap, and traces no more. */
void aux_mute(struct task *task, uint32_t reason);

#endif
