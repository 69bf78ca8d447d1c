/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Finding which mappings were in force for trace data that has no times, in a file of perf's.
 *
 * An era of a process lasts from one replacement of its mappings to the next. Each PERF_RECORD_AUX
 * hands over a part of a stream, so the records around it leave only some eras for that part. If
 * they leave several, the part is read twice. The first reading cuts it into runs, at each return
 * from the kernel, and finds the eras that each run can have had. The second asks for each address
 * whether those eras agree.
 */
#ifndef DSTRACE_PERF_AUX_ERAS_H
#define DSTRACE_PERF_AUX_ERAS_H

#include "perf_read/timeline.h"

/* What eras_place() returns if the mappings cannot be told. */
#define IN_DOUBT UINT64_MAX

/* What is still to be placed of some trace data. */
struct aux_data {
	int32_t stream;	 /* the thread; or the CPU, if the trace has shared streams */
	pid_t tid;	 /* or -1 */
	uint64_t offset; /* in the stream */
	uint64_t size;
	size_t unit;   /* the size of a record */
	bool snapshot; /* its offset means nothing */
	bool joined;   /* nothing can have run unseen just before it */
};

/* An address that was executed, with the source of the branch to it if that is known, or 0. */
struct sighting {
	uint64_t from;
	uint64_t to;
	bool begins_run; /* the kernel has returned there, and not just from an interrupt */
};

struct eras;

/* After timeline_load(). NULL if there is no memory. */
struct eras *eras_open(struct dstrace_trace *trace, const struct timeline *timeline);

/* False if memory ran out at any time. @eras may be NULL. */
bool eras_close(struct eras *eras);

/* Makes the first part of @data the current one, and returns its size. */
uint64_t eras_begin_part(struct eras *eras, const struct aux_data *data);

/* The position for all of the part, or IN_DOUBT if it has to be read. */
uint64_t eras_position(const struct eras *eras);

/* Whether this part or a later one of its thread may have to be read. */
bool eras_are_ahead(const struct eras *eras);

/* In the first reading: the hardware has lost something here. */
void eras_see_loss(struct eras *eras);

/* The first reading, its end, and the second, which must bring the same sightings. */
void eras_see(struct eras *eras, struct sighting sighting);
void eras_settle(struct eras *eras);
uint64_t eras_place(struct eras *eras, struct sighting sighting);

#endif
