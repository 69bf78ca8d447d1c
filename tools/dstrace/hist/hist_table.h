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
};

struct hist_row {
	struct hist_place at;
	struct hist_place to; /* BY_EDGE */
	uint64_t count;
};

/* Bucket 0 is for 0 cycles, and bucket n for 2^(n-1) to 2^n - 1. */
#define LATENCY_BUCKETS 65

/* It starts as all zeros but for @by. */
struct hist_table {
	enum hist_key by;
	bool samples;
	struct hist_row *rows; /* the largest count first */
	size_t count;
	size_t room;
	uint64_t total;
	uint64_t latencies[LATENCY_BUCKETS];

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
