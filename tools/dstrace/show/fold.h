/* SPDX-License-Identifier: GPL-2.0 */
/* --fold: prints one round of a loop and a count, in place of every round. */
#ifndef FOLD_H
#define FOLD_H

#include "show_state.h"

/* Loops are folded among this many branches at a time. */
#define FOLD_WINDOW 65536

/* Keeps a branch, or with NULL another type of item, for fold_flush() to print. */
void fold_add(struct show *show, const struct dstrace_item *item,
	      const struct dstrace_branch *branch, uint64_t last_target);
/* Whether earlier branches could not change the last lines. If they could, it forgets all. */
bool fold_has_enough(struct show *show);
void fold_flush(struct show *show);

#endif
