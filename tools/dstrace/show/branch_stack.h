/* SPDX-License-Identifier: GPL-2.0 */
/* The branch stack of a sample, in dstrace show. */
#ifndef BRANCH_STACK_H
#define BRANCH_STACK_H

#include "show_state.h"

/*
 * Prints the entries that pass the filters. The format gets each as an item of one branch, which
 * keeps the branch_stack_kind and the event of the sample's @item.
 */
void branch_stack_print(struct show *show, const struct dstrace_item *item);

#endif
