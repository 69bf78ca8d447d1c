/* SPDX-License-Identifier: GPL-2.0 */
/* A branch, after the source lines and instructions that led to it: --source and --asm. */
#ifndef LISTING_H
#define LISTING_H

#include "show_state.h"

/* @last_target is where the thread's previous branch led, or 0 if that is unknown. */
void listing_print_branch(struct show *show, const struct dstrace_item *item,
			  const struct dstrace_branch *branch, uint64_t last_target);

#endif
