/* SPDX-License-Identifier: GPL-2.0 */
/* The branch stack of a sample, in dstrace show. */
#ifndef BRANCH_STACK_H
#define BRANCH_STACK_H

#include "show_state.h"

/* Prints the entries of @item that pass the filters, and perhaps its one sample. */
void branch_stack_print(struct show *show, const struct dstrace_item *item, bool with_sample);

#endif
