// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <inttypes.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/lockable.h"
#include "live/sizes.h"

#define PAGE 4096ULL
#define KIB  1024ULL
#define MIB  (1024 * KIB)

#define SMALLEST_DATA (16 * KIB)
#define USER_DATA     (4 * MIB)
/* The kernel cannot be paused for the reader, so its rings must be large enough for a late one. */
#define SYSTEM_DATA (32 * MIB)
#define TASK_LOG    (128 * KIB)
#define SYSTEM_LOG  (2 * MIB)

/* In a journal a branch is one event, but a system call is five, and long straight code has some.
 */
#define MOST_JOURNAL_PER_BRANCH	 (6 * sizeof(uint64_t))
#define USUAL_JOURNAL_PER_BRANCH (2 * sizeof(uint64_t))
/* A smaller ring has short steps, which slow the program down. */
#define LEAST_FAST_JOURNAL (64 * KIB)

struct ring_needs recorder_ring_needs(const struct dstrace_recorder *recorder)
{
	uint64_t history =
		MIN(recorder->options.history, DSTRACE_MAX_RING_SIZE / USUAL_JOURNAL_PER_BRANCH);

	if (!recorder->source.ops->writes_journal)
		return recorder->backend->record->ring_needs(&recorder->info, &recorder->settings);
	return (struct ring_needs){
		.per_item = MOST_JOURNAL_PER_BRANCH,
		.lead_in = 2 * MOST_JOURNAL_PER_BRANCH,
		.least_streaming = USER_DATA,
		.usual_flight =
			MAX(LEAST_FAST_JOURNAL, roundup(history * USUAL_JOURNAL_PER_BRANCH, PAGE)),
	};
}

static uint64_t ring_for(const struct dstrace_recorder *recorder, uint64_t branches)
{
	return branches ? roundup(branches * recorder->needs.per_item + recorder->needs.lead_in,
				  PAGE)
			: 0;
}

size_t recorder_least_kept(const struct dstrace_recorder *recorder)
{
	return MAX(recorder->needs.least_kept, ring_for(recorder, recorder->options.last));
}

int recorder_check_sizes(const struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	const struct dstrace_recorder_options *options = &recorder->options;
	uint64_t most =
		(DSTRACE_MAX_RING_SIZE - recorder->needs.lead_in) / recorder->needs.per_item;
	const char *items = recorder->backend->info.has_samples ? "samples" : "branches";

	if (options->buffer &&
	    (options->buffer < DSTRACE_MIN_RING_SIZE || options->buffer > DSTRACE_MAX_RING_SIZE))
		return dstrace_fail(error, -EINVAL,
				    "a buffer of %" PRIu64 " bytes is not possible; "
				    "choose one from 8 KiB to 1 GiB",
				    options->buffer);
	if (options->last > most)
		return dstrace_fail(error, -EINVAL,
				    "a flight recorder can keep at most %" PRIu64
				    " %s of a thread; record them all instead",
				    most, items);
	if (options->buffer && options->last > options->buffer / recorder->info.record_size)
		return dstrace_fail(error, -EINVAL,
				    "a buffer of %" PRIu64 " KiB cannot keep %" PRIu64
				    " %s; choose one of %" PRIu64 " KiB, or none",
				    options->buffer / 1024, options->last, items,
				    ring_for(recorder, options->last) / 1024);
	return 0;
}

struct dstrace_ioc_attach recorder_request(const struct dstrace_recorder *recorder, size_t targets)
{
	const struct dstrace_recorder_options *options = &recorder->options;
	bool system = options->flags & (DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU);
	/* Most of the limit is left for the tasks that are yet to come. */
	uint64_t lockable = recorder->source.ops->writes_journal ? MOST_LOCKED : lockable_memory();
	uint64_t share = lockable / (2 * targets + 6) / PAGE * PAGE;
	uint64_t least = MAX(SMALLEST_DATA, options->last ? ring_for(recorder, options->last)
							  : recorder->needs.least_streaming);
	uint64_t data, log = share / 8 / PAGE * PAGE;
	struct dstrace_ioc_attach request = recorder->settings;
	uint64_t chunk = PAGE << request.chunk_order;

	request.flags |= DSTRACE_F_SWITCHES;
	request.cpu = -1;
	if (options->buffer)
		data = roundup(options->buffer, PAGE);
	else if (!options->last)
		data = MAX(least, MIN(share, system ? SYSTEM_DATA : USER_DATA));
	else if (recorder->needs.usual_flight)
		data = MAX(least, MIN(share, recorder->needs.usual_flight));
	else
		data = MAX(least, MIN(share, ring_for(recorder, options->history)));
	if (!options->buffer && data - data % chunk >= least)
		data -= data % chunk;
	request.data_size = data;
	/* A size that was asked for holds for new tasks too, unless the limit forbids. */
	request.min_data_size =
		options->buffer && lockable == MOST_LOCKED ? data : MIN(least, data);
	request.log_size = MAX(DSTRACE_MIN_RING_SIZE, MIN(log, system ? SYSTEM_LOG : TASK_LOG));

	if (options->flags & DSTRACE_TRACE_USER)
		request.flags |= DSTRACE_F_USER;
	if (options->flags & DSTRACE_TRACE_KERNEL)
		request.flags |= DSTRACE_F_KERNEL;
	if (!(options->flags & DSTRACE_TRACE_PER_CPU))
		request.flags |= DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS | DSTRACE_F_MOMENTS;
	if (options->last)
		request.flags |= DSTRACE_F_OVERWRITE_DATA;
	else
		request.period_us = options->period_us;
	return request;
}
