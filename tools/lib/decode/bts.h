/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The decoder of Branch Trace Store records. */
#ifndef DSTRACE_DECODE_BTS_H
#define DSTRACE_DECODE_BTS_H

#include <dstrace/trace.h>

struct bts_record {
	uint64_t from;
	uint64_t to;
	uint64_t flags;
} __attribute__((packed));

/* What the address 0 stands for in a recording. */
enum bts_zero {
	BTS_ZERO_IS_NULL,
	BTS_ZERO_IS_KERNEL,
	/* The same, and there is no padding: 0 to 0 is the fault after a jump to NULL. */
	BTS_ZERO_IS_KERNEL_OR_FAULT,
};

/*
 * Decodes @count records, and returns the number of branches. Those from 0 to 0
 * give none. @more says that a further record can be looked at.
 */
size_t bts_decode(const struct bts_record *records, size_t count, bool more, enum bts_zero zero,
		  struct dstrace_branch *branches);

/* Counts @wanted down from the last record. Returns how many records come before those. */
size_t bts_skip_to_last(const struct bts_record *records, size_t count, uint64_t *wanted);

#endif
