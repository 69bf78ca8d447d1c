/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The code that a process may rewrite, and which of its pages the recording has versions of. */
#ifndef DSTRACE_FOLLOWER_WATCHED_H
#define DSTRACE_FOLLOWER_WATCHED_H

#include "base/array.h"
#include "base/log.h"
#include "base/table.h"

enum span_kind {
	SPAN_PRIVATE, /* anonymous, or a file's code, whose pages a write makes anonymous */
	SPAN_SHARED,
	SPAN_ALIAS, /* no code, but a way to write to a file that may have some */
};

struct watched_span {
	uint64_t start;
	uint64_t end;
	uint64_t base; /* where offset 0 of its file would be */
	uint64_t inode;
	enum span_kind kind;
};

struct watched_page {
	uint64_t address;
	uint64_t seen; /* the number of the last look that found it */
	uint32_t checksum;
	bool in_doubt;
	uint64_t known_since; /* in doubt: the time since which it is @bytes, or gone; or 0 */
	char *bytes;	      /* or NULL */
};

/* It starts as all zeros. */
struct watched {
	ARRAY(struct watched_span) spans;
	struct table pages; /* by address */
	bool is_open;
	int memory; /* these two are descriptors in /proc, or -1 */
	int pagemap;
	uint64_t looks;
	bool has_dirty_bits;	/* one has been seen, so the kernel keeps them */
	uint64_t next_clearing; /* the earliest time to clear the soft-dirty bits again */
};

/* These two return false if there is no memory. */
bool watched_inherit(struct watched *watched, const struct watched *parent);
/* For a mapping of any kind. */
bool watched_map(struct watched *watched, const struct dstrace_writer_mapping *mapping);

/* Leaves it all zeros. */
void watched_clear(struct watched *watched);

#endif
