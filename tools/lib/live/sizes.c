// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* What to ask a source for: flags, and rings that fit the locked-memory limit. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/lockable.h"
#include "live/recorder.h"

#define PAGE 4096ULL
#define KIB  1024ULL
#define MIB  (1024 * KIB)

#define SMALLEST_DATA (16 * KIB)
#define USER_DATA     (4 * MIB)
/* The kernel cannot be paused for its reader, so its rings must ride out a delay. */
#define SYSTEM_DATA (32 * MIB)
/* A circular ring interrupts four times a lap. */
#define PT_FLIGHT_DATA (256 * KIB)
/* PEBS hands over 64 KiB at a time, and a task pauses only after that. */
#define PEBS_STREAM_DATA (192 * KIB)
#define TASK_LOG	 (128 * KIB)
#define SYSTEM_LOG	 (2 * MIB)

static bool is_pt(const struct dstrace_recorder *recorder)
{
	return recorder->info.unit == DSTRACE_UNIT_PT;
}

static bool is_pebs(const struct dstrace_recorder *recorder)
{
	return recorder->info.unit == DSTRACE_UNIT_PEBS;
}

static uint64_t smallest_data(const struct dstrace_recorder *recorder)
{
	return is_pebs(recorder) && !recorder->options.last ? PEBS_STREAM_DATA : SMALLEST_DATA;
}

/* At worst: a whole address and a time, or a record and one for a return from the kernel. */
static uint64_t bytes_per_branch(const struct dstrace_recorder *recorder)
{
	return is_pt(recorder) ? 16 : (is_pebs(recorder) ? 1 : 2) * recorder->info.record_size;
}

/* PT can be decoded only from a PSB, and the oldest may be two periods from the start. */
static uint64_t lead_in(const struct dstrace_recorder *recorder)
{
	unsigned int period = recorder->settings.pt_options / DSTRACE_PT_PSB_PERIOD(1) & 15;

	return is_pt(recorder) ? 4 * KIB << period : bytes_per_branch(recorder);
}

static uint64_t ring_for(const struct dstrace_recorder *recorder, uint64_t branches)
{
	return branches ? roundup(branches * bytes_per_branch(recorder) + lead_in(recorder), PAGE)
			: 0;
}

size_t recorder_least_kept(const struct dstrace_recorder *recorder)
{
	return MAX(is_pt(recorder) ? SMALLEST_DATA : 0, ring_for(recorder, recorder->options.last));
}

int recorder_check_sizes(const struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	const struct dstrace_recorder_options *options = &recorder->options;
	uint64_t most = (DSTRACE_MAX_RING_SIZE - lead_in(recorder)) / bytes_per_branch(recorder);
	const char *items = is_pebs(recorder) ? "samples" : "branches";

	if (options->buffer &&
	    (options->buffer < DSTRACE_MIN_RING_SIZE || options->buffer > DSTRACE_MAX_RING_SIZE))
		return dstrace_fail(error, -EINVAL,
				    "a buffer of %" PRIu64 " bytes is not possible; "
				    "choose one from 8 KiB to 1 GiB",
				    options->buffer);
	if (is_pebs(recorder) && !options->last && options->buffer &&
	    options->buffer < PEBS_STREAM_DATA)
		return dstrace_fail(
			error, -EINVAL,
			"samples come 64 KiB at a time; to stream them, choose a buffer of at least %llu KiB",
			PEBS_STREAM_DATA / KIB);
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
	uint64_t share = lockable_memory() / (2 * targets + 6) / PAGE * PAGE;
	uint64_t least = MAX(smallest_data(recorder), ring_for(recorder, options->last));
	uint64_t data, log = share / 8 / PAGE * PAGE;
	struct dstrace_ioc_attach request = recorder->settings;
	uint64_t chunk = PAGE << request.chunk_order;

	request.flags |= DSTRACE_F_SWITCHES;
	request.cpu = -1;
	if (options->buffer)
		data = roundup(options->buffer, PAGE);
	else if (!options->last)
		data = MAX(least, MIN(share, system ? SYSTEM_DATA : USER_DATA));
	else if (is_pt(recorder))
		data = MAX(least, MIN(share, PT_FLIGHT_DATA));
	else
		data = MAX(least, MIN(share, ring_for(recorder, options->history)));
	if (!options->buffer && data - data % chunk >= least)
		data -= data % chunk;
	request.data_size = data;
	/* A size that was asked for holds for new tasks too, unless the limit forbids. */
	request.min_data_size =
		options->buffer && lockable_memory() == MOST_LOCKED ? data : MIN(least, data);
	request.log_size = MAX(DSTRACE_MIN_RING_SIZE, MIN(log, system ? SYSTEM_LOG : TASK_LOG));

	if (options->flags & DSTRACE_TRACE_USER)
		request.flags |= DSTRACE_F_USER;
	if (options->flags & DSTRACE_TRACE_KERNEL)
		request.flags |= DSTRACE_F_KERNEL;
	if (!(options->flags & DSTRACE_TRACE_PER_CPU))
		request.flags |= DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS;
	if (options->last)
		request.flags |= DSTRACE_F_OVERWRITE_DATA;
	else
		request.period_us = options->period_us;
	return request;
}
