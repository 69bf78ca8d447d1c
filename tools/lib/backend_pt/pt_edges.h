/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_BACKEND_PT_PT_EDGES_H
#define DSTRACE_BACKEND_PT_PT_EDGES_H

#include "cursor/cursor.h"

/* Reads all of a new, untimed @cursor. @tally starts empty, and is to be freed on failure too. */
int pt_count_edges(struct dstrace_cursor *cursor, const struct dstrace_edges_options *options,
		   struct tally *tally, struct dstrace_error *error);

#endif
