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
	bool out;	/* a switch away from @tid */
	uint32_t round; /* how often perf had been through its buffers before */
};

/* The type of the moment of a sample that holds trace data. */
#define MOMENT_AUX_SAMPLE RECORD_AUXTRACE

typedef ARRAY(struct moment) moments_t;

/* A record that replaces an earlier name or mapping, from its time on. */
struct replacement {
	uint64_t position;
	bool exec;
};

typedef ARRAY(struct replacement) replacements_t;

/* The trace data of a stream up to offset @end was made between two positions. */
struct window {
	uint64_t end;
	uint64_t after;
	uint64_t before;
};

struct dated_position {
	uint64_t time;
	uint64_t position;
};

/* It starts as all zeros. */
struct timeline {
	moments_t moments;
	uint32_t rounds;
	bool has_switch_samples;
	bool dated;				/* the records have times */
	ARRAY(struct dated_position) replacing; /* of all processes */
	struct table replacements;		/* a replacements_t for each process */
	struct table windows;			/* an array of them for each stream */
	struct table switches;			/* a moments_t for each CPU */
};

/* False if the record is too short for its sample id. */
bool moment_of(const struct dstrace_trace *trace, const struct record *record,
	       struct moment *moment);

/* Adds the moments that @record has for a trace of branches. Returns 0, -EBADMSG or -ENOMEM. */
int timeline_note(struct timeline *timeline, const struct dstrace_trace *trace,
		  const struct record *record, struct dstrace_error *error);

/* Sorts the moments, and tells the machine of them. After -EBADMSG, of all that are sound. */
int timeline_load(struct timeline *timeline, struct dstrace_trace *trace,
		  struct dstrace_error *error);

/* The latest position whose mappings hold at @time. A trace's clock lags, so later is safer. */
uint64_t timeline_position(const struct timeline *timeline, uint64_t time);

/* Those of process @pid, or NULL. */
const replacements_t *timeline_replacements(const struct timeline *timeline, pid_t pid);

/* The window of the data of @stream that ends at @offset. */
struct window timeline_window(const struct timeline *timeline, int32_t stream, uint64_t offset);

/*
 * Records without times are in order only within a buffer. Widens @window to take in each
 * replacement in @pid that may lie inside it, since another thread than @tid made it.
 */
void timeline_widen(const struct timeline *timeline, pid_t pid, pid_t tid, struct window *window);

/*
 * The switch in of the thread that ran on @cpu at @time, or NULL. If tracing is @starting, a thread
 * that has already been switched out cannot be meant: the next one is taken, and @time moves on to
 * its switch.
 */
const struct moment *timeline_arrival(const struct timeline *timeline, int cpu, uint64_t *time,
				      bool starting);

void timeline_free(struct timeline *timeline);

#endif
