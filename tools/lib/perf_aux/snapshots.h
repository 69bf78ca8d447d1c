/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * perf's snapshots of an AUX area. Once the area has wrapped, each is all of it, and so begins with
 * what the one before ended with, unless a whole lap lies between them.
 */
#ifndef DSTRACE_PERF_AUX_SNAPSHOTS_H
#define DSTRACE_PERF_AUX_SNAPSHOTS_H

#include "perf_file/records.h"

struct snapshot {
	uint64_t stream_offset;
	struct file_section data;
};

/* How many bytes at the start of @next come before the end of @last. A multiple of @unit. */
uint64_t snapshot_overlap(struct records *records, const struct snapshot *last,
			  const struct snapshot *next, size_t unit);

/* Whether the area has yet to wrap, so that @next begins where @last ended. */
bool snapshot_adjoins(const struct snapshot *last, const struct snapshot *next);

#endif
