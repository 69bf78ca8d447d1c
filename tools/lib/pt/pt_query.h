/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * libipt's query decoder, on one segment. It gets the segment's statements, written again in the
 * few packets that all its versions know, and never gets damage, on which those disagree.
 */
#ifndef DSTRACE_PT_PT_QUERY_H
#define DSTRACE_PT_PT_QUERY_H

#include "base/array.h"
#include "pt/pt_binder.h"
#include "pt/pt_state.h"

/* It starts as all zeros. */
struct query {
	struct pt_query_decoder *decoder;
	int status;   /* libipt's last: flags, or a negative error */
	bool damaged; /* libipt's trace ends early, at a bad packet */
	uint8_t *bytes;

	ARRAY(uint32_t)
	floors; /* for each TIP and the end: the bits before the last TNT before it */
	uint32_t bits_given;
	size_t targets_given;
};

/* @state is that before @segment. False if there is no memory. */
bool query_open(struct query *query, const struct pt_hardware *hardware,
		const struct pt_piece *segment, const struct pt_state *state);

/* As pt_qry_cond_branch() and pt_qry_indirect_branch(). */
int query_taken(struct query *query, int *taken);
int query_target(struct query *query, uint64_t *target);

/* The TSC at the last answer or event, or 0. */
static inline uint64_t query_time(const struct query *query)
{
	uint64_t tsc;

	return pt_qry_time(query->decoder, &tsc, NULL, NULL) ? 0 : tsc;
}

/* Leaves it all zeros. */
void query_close(struct query *query);

#endif
