/* SPDX-License-Identifier: GPL-2.0 */
/* --calls: the tree of calls, in place of the branches. */
#ifndef CALL_TREE_H
#define CALL_TREE_H

#include "show_state.h"

void call_tree_print(struct show *show, const struct dstrace_cursor_options *options);

/* The trees of the fibers that those threads ran. */
void call_tree_print_fibers(struct show *show);

#endif
