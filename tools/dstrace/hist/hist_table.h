/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of a histogram. */
#ifndef HIST_TABLE_H
#define HIST_TABLE_H

#include "common/filter.h"

enum hist_key {
	BY_FUNCTION,
	BY_EDGE,
	BY_LINE,
	BY_ADDR,
	BY_DATA,
	HIST_KEYS,
};

extern const char *const hist_key_names[HIST_KEYS];

struct hist_place {
	const struct dstrace_location *location; /* NULL for the hidden end of a branch */
	uint64_t address;
	bool untraced; /* it is hidden by an address range, and not by being in the kernel */
	bool empty;    /* the same, for an entry of a branch stack that holds no branch */
};

/* What the CPU told of some entries of branch stacks. */
struct hist_marks {
	uint64_t predicted;
	uint64_t mispredicted;
	uint64_t wrong_path;
	uint64_t timed; /* the entries that have cycles */
	uint64_t cycles;
};

struct hist_row {
	struct hist_place at;
	struct hist_place to; /* BY_EDGE */
	size_t event;	      /* an index of the table's */
	uint64_t count;
	struct hist_marks marks;
};

/* Bucket 0 is for 0 cycles, and bucket n for 2^(n-1) to 2^n - 1. */
#define LATENCY_BUCKETS 65

/* Samples of different events mean different things, so no row has those of two. */
struct hist_event {
	const char *name;	/* as items have it; NULL for the branches of a trace */
	uint64_t branch_stacks; /* the kind that it has, if those are counted */
	uint64_t total;
	struct hist_marks marks;
	uint64_t latencies[LATENCY_BUCKETS];
};

/* It starts as all zeros but for @by and @branch_stacks. */
struct hist_table {
	enum hist_key by;
	uint64_t branch_stacks; /* the kinds whose entries are counted; or 0 */
	bool samples;
	struct hist_row *rows; /* by event, and then the largest count first */
	size_t count;
	size_t room;
	uint64_t total;
	struct hist_marks marks;
	uint64_t latencies[LATENCY_BUCKETS];
	struct hist_event *events; /* in the order of their first samples */
	size_t event_count;
	size_t event_room;

	/* What the counts lack. */
	uint64_t gaps;
	uint64_t overwritten;
	uint64_t without_address; /* samples, for BY_DATA */
	const char *lost_unit;	  /* of @overwritten */
	bool mappings_lost;

	struct dstrace_symbols *symbols;
	struct filter filter;
	bool quiet; /* no warnings, and no progress bar */
};

/* After -EBADMSG the table has what could be read. It ends with hist_table_free() in any case. */
int hist_table_fill(struct hist_table *table, struct dstrace_trace *trace,
		    struct dstrace_error *error);

void hist_table_free(struct hist_table *table);

#endif
