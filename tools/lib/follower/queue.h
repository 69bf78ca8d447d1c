/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The perf records of all tasks, in order of time: one thread's mapping applies to another's
 * branches.
 */
#ifndef DSTRACE_FOLLOWER_QUEUE_H
#define DSTRACE_FOLLOWER_QUEUE_H

#include "follower/task.h"

struct queued {
	struct task *task;
	struct queued *next; /* in the same trace ring; NULL for sideband */
	bool is_sideband;
	uint32_t cpu;
	uint64_t time;
	uint64_t order;
	struct perf_event_header header;
	uint64_t body[];
};

/* The body of a sample, with DRIVER_SAMPLE_FIELDS. The registers follow, unless @abi is 0. */
struct sample_body {
	uint64_t ip, time, address;
	uint32_t cpu, reserved;
	uint64_t weight, data_source, abi;
};

/* Empties every task's rings into the queue. */
void queue_collect(void);

/* The record at @index from the front; or NULL. */
struct queued *queue_peek(size_t index);
/* @done was at the front, though a collection since may have put others there. */
void queue_pop(const struct queued *done);

void queue_forget(const struct task *task);

#endif
