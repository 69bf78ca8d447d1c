/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A hash table that counts edges. */
#ifndef DSTRACE_DECODE_TALLY_H
#define DSTRACE_DECODE_TALLY_H

#include <dstrace/edges.h>

/* It starts as all zeros, and ends with free(slots). */
struct tally {
	struct dstrace_edge *slots; /* a free one has the count 0 */
	size_t room;		    /* 0 or a power of two */
	size_t count;
};

/* Counts each of @branches @times more, which is not 0. False if there is no memory. */
bool tally_add(struct tally *tally, const struct dstrace_space *space,
	       const struct dstrace_branch *branches, size_t count, uint64_t times);

bool tally_merge(struct tally *tally, const struct tally *other);

/* Moves the edges to the first slots. Nothing can be added afterwards. */
void tally_pack(struct tally *tally);

#endif
