/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What happened around perf's Processor Trace or samples. perf copies its buffers
 * one CPU after another, so the records are put in order by their times first. A
 * position is a number in that order.
 */
#ifndef DSTRACE_PERF_READ_TIMELINE_H
#define DSTRACE_PERF_READ_TIMELINE_H

#include "perf_read/trace.h"

/* A record, with its sample id. Fields that it lacks are -1, and the time 0. */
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

/* From its time on, an earlier name or mapping no longer holds. */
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
 * The switch that brought in who ran on @cpu at @time, or NULL. If tracing is
 * @starting, a thread that has left is not meant, and @time may move on.
 */
const struct moment *timeline_arrival(const struct timeline *timeline, int cpu, uint64_t *time,
				      bool starting);

void timeline_free(struct timeline *timeline);

#endif
