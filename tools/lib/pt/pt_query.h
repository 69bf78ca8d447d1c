/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* libipt's query decoder, on one piece. It binds packets into events, and knows most errata. */
#ifndef DSTRACE_PT_PT_QUERY_H
#define DSTRACE_PT_PT_QUERY_H

#include "pt/pt_stream.h"

/* It starts as all zeros. */
struct query {
	struct pt_query_decoder *decoder;
	int status; /* libipt's last: flags, or a negative error */
	uint8_t *bytes;
	size_t size;
	size_t unsearched; /* for a PSB */
};

/*
 * With @resume, the piece goes on from one before it, after which packets were
 * @enabled or not. Otherwise query_sync() comes next. False if there is no memory.
 */
bool query_open(struct query *query, const struct pt_hardware *hardware,
		const struct pt_piece *piece, bool resume, bool enabled);

/* Starts afresh at the next PSB. False if there is none. */
bool query_sync(struct query *query);

/* The TSC at the last answer or event, or 0. */
static inline uint64_t query_time(const struct query *query)
{
	uint64_t tsc;

	return pt_qry_time(query->decoder, &tsc, NULL, NULL) ? 0 : tsc;
}

/* Leaves it all zeros. */
void query_close(struct query *query);

#endif
