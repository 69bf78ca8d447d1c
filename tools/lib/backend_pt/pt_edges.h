/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Counting the edges of PT on several threads. */
#ifndef DSTRACE_BACKEND_PT_PT_EDGES_H
#define DSTRACE_BACKEND_PT_PT_EDGES_H

#include "backend_pt/pt_work.h"

/* As count_edges() of struct cursor_ops. */
int pt_count_edges(struct dstrace_cursor *cursor, const struct dstrace_edges_options *options,
		   struct tally *tally, struct dstrace_error *error);

#endif
