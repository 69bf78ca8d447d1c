/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The sideband records of a file that perf wrote, sorted by time: perf copies its buffers one CPU
 * after another, so the file is not in order. A position is a record's number in the sorted order.
 */
#ifndef DSTRACE_PERF_READ_TIMELINE_H
#define DSTRACE_PERF_READ_TIMELINE_H

#include "perf_read/trace.h"

/*
 * A moment is a record with the fields of its sample id. Those that it lacks are -1, and the time
 * 0.
 */
struct moment {
	uint64_t time;
	uint64_t offset;
	uint32_t type;
	pid_t pid;
	pid_t tid;
	int cpu;
	bool out; /* a switch away from @tid */
};

typedef ARRAY(struct moment) moments_t;

/* A record that replaces an earlier name or mapping, from its time on. */
struct replacement {
	uint64_t time;
	uint64_t position;
};

/* It starts as all zeros. */
struct timeline {
	bool timed; /* both the records and the trace have times */
	moments_t moments;
	ARRAY(struct replacement) replacements;
	struct table switches; /* a moments_t for each CPU */
};

/* False if the record is too short for its sample id. */
bool moment_of(const struct dstrace_trace *trace, const struct record *record,
	       struct moment *moment);

/* Sorts the moments, and tells the machine of them. After -EBADMSG, of all that are sound. */
int timeline_load(struct timeline *timeline, struct dstrace_trace *trace,
		  struct dstrace_error *error);

/* The latest position whose mappings hold at @time. A trace's clock lags, so later is safer. */
uint64_t timeline_position(const struct timeline *timeline, uint64_t time);

/*
 * The switch in of the thread that ran on @cpu at @time, or NULL. If tracing is @starting, a thread
 * that has already been switched out cannot be meant: the next one is taken, and @time moves on to
 * its switch.
 */
const struct moment *timeline_arrival(const struct timeline *timeline, int cpu, uint64_t *time,
				      bool starting);

void timeline_free(struct timeline *timeline);

#endif
