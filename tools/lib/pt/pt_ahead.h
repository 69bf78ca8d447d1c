/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Counting most edges of a piece before the earlier pieces are decoded. This works because
 * nothing after a PSB+ with an address depends on earlier packets. For the same reason the piece
 * can be cut into parts, which are walked in turns to hide cache misses.
 */
#ifndef DSTRACE_PT_PT_AHEAD_H
#define DSTRACE_PT_PT_AHEAD_H

#include "pt/pt_flow.h"

#define AHEAD_PARTS 8

/*
 * What has been counted of a part: from its first PSB with an address, up to a segment for libipt.
 */
struct pt_counted {
	size_t start; /* the end of a PSB+, as an offset in the piece */
	size_t end;   /* 0 if nothing was */
	struct pt_state state;
};

struct pt_pass;
struct pt_pass_shared;

/* Returns 0 or -ENOMEM. */
int pt_count_ahead(struct pt_pass_shared *shared, struct pt_pass *passes,
		   const struct pt_piece *piece, struct pt_counted counted[AHEAD_PARTS]);

#endif
