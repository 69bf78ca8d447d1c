/* SPDX-License-Identifier: GPL-2.0 */
/* Views: the executable mappings of files that can be written through other mappings. */
#ifndef DSTRACE_HOOKS_CODE_VIEWS_H
#define DSTRACE_HOOKS_CODE_VIEWS_H

#include "core/hooks/code_watch.h"

struct dstrace_view {
	struct dstrace_watch *watch;
	const struct address_space *file;	/* only compared, so it may be gone */
	pgoff_t first;
	struct dstrace_span span;
	struct hlist_node node;
	struct list_head sibling;
	struct rcu_head rcu;
};

/* An RCU list that has the views of @file, and perhaps of other files. */
struct hlist_head *dstrace_view_bucket(const struct address_space *file);

/* With the watch's mutex held, or its last reference. */
int dstrace_renew_views(struct dstrace_watch *watch, struct dstrace_span span);
bool dstrace_is_viewed(const struct dstrace_watch *watch, unsigned long address);
void dstrace_drop_views(struct dstrace_watch *watch);

#endif /* DSTRACE_HOOKS_CODE_VIEWS_H */
