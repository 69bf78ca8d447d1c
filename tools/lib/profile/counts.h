/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A profile's state: its counters, and the instructions of its file. */
#ifndef DSTRACE_PROFILE_COUNTS_H
#define DSTRACE_PROFILE_COUNTS_H

#include <dstrace/profile.h>

#include "decode/blocks.h"
#include "model/object_file.h"
#include "profile/subject.h"

/* Where the whole file is imagined to be mapped. No process has anything there. */
#define FILE_BASE (1ULL << 62)

struct count_table {
	struct table by_ends; /* a struct dstrace_profile_count each */
	ARRAY(struct dstrace_profile_count) sorted;
};

struct dstrace_profile {
	struct dstrace_profile_options options;
	struct dstrace_profile_info info;
	struct dstrace_trace *trace;
	const struct object *object;
	struct arena arena;
	struct count_table ranges;
	struct count_table branches;
	struct count_table loose_ends;
	struct count_table addresses;
	bool no_memory;

	/* The instructions of the file. */
	uint64_t file_size;
	unsigned int bits;
	struct code *code;
	struct blocks *blocks;
	struct code_view view;
};

/* The block at @offset, with offsets for addresses and with no target. */
struct block profile_block(struct dstrace_profile *profile, uint64_t offset);

/* Adds one, and returns the counter; or NULL if there is no memory. */
uint64_t *profile_count(struct dstrace_profile *profile, struct count_table *tally, uint64_t from,
			uint64_t to);

#endif
