/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What feedback for a fuzzer needs from a backend: a decoder that reads the calling thread's ring.
 */
#ifndef DSTRACE_LIVE_SELF_DECODER_H
#define DSTRACE_LIVE_SELF_DECODER_H

#include <dstrace/recorder.h>

#include "base/backend.h"

#define SELF_RUN_BRANCHES 64

/* Lists of branches that come again and again, numbered from 1 without a hole. */
struct self_runs {
	const uint32_t *numbers;
	size_t count;
	uint64_t era; /* a number means the same while this stays */

	/* Writes up to SELF_RUN_BRANCHES, and returns how many. */
	size_t (*expand)(const void *context, uint32_t number, struct dstrace_branch *branches);
	const void *context;
};

/* Some runs, some more branches, and then perhaps a gap. It lasts until the next call. */
struct self_batch {
	struct self_runs runs;
	const struct dstrace_branch *branches;
	size_t count;
	enum dstrace_loss loss; /* or 0 */
	const char *cause;
};

/* Those that return NULL or false do so only for lack of memory. */
struct self_decoder_ops {
	/* Adds the settings that the decoder depends on. */
	void (*ask)(struct dstrace_recorder_options *options);
	void *(*open)(const struct dstrace_ioc_info *info);
	/* The thread has made a mapping since the open. */
	bool (*map)(void *decoder, const struct dstrace_log_map *map);
	/* @bytes stay valid until next() has returned 0. */
	bool (*feed)(void *decoder, const void *bytes, size_t size);
	/* Returns 1 and a batch, 0 once all that was fed is decoded, or -ENOMEM. */
	int (*next)(void *decoder, struct self_batch *batch);
	/* Data is missing between what was fed and what comes next. */
	void (*skip_gap)(void *decoder);
	void (*close)(void *decoder);
};

#endif
