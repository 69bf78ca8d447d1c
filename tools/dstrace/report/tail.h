/* SPDX-License-Identifier: GPL-2.0 */
/* The end of one thread's trace, held in memory so that it can be read from any point. */
#ifndef TAIL_H
#define TAIL_H

#include <dstrace/moments.h>

#include "show/show_state.h"

/* A branch, or with @loss a gap. */
struct tail_entry {
	struct dstrace_branch branch;
	const struct dstrace_space *space;
	const struct dstrace_moment *fault; /* whose handler this leads to, or NULL */
	enum dstrace_loss loss;
};

struct tail {
	struct show *show;
	struct dstrace_item item; /* the last with branches; its thread is always set */
	struct tail_entry *at;
	size_t count;
	size_t room;
	bool is_cut; /* the trace has earlier branches */
};

/* Reads at most @most branches, and none from before an exec. A failure is left in @show. */
void tail_read(struct tail *tail, struct show *show, const struct dstrace_thread *thread,
	       uint64_t most);
void tail_free(struct tail *tail);

/* The index of the last branch to a function with one of these names, or SIZE_MAX. */
size_t tail_find_call(const struct tail *tail, const char *const *names);

/* Empties the call stacks of the show, for entries from @first on. */
void tail_rewind(const struct tail *tail, size_t first);

/* Feeds them the entries from @first up to @end. Returns the thread's stack, or NULL. */
const struct dstrace_stack *tail_feed(const struct tail *tail, size_t first, size_t end);

#endif
