// SPDX-License-Identifier: GPL-2.0
/* Reads the last branches of a thread, searches them, and follows their calls. */
#include <stdlib.h>

#include "common/array.h"
#include "tail.h"

#define BATCH 256

static const struct dstrace_location *locate(const struct tail *tail,
					     const struct dstrace_space *space, uint64_t address)
{
	return dstrace_symbols_find(tail->show->tracker.symbols, space, address);
}

/* An exec takes away the code that asked for it. */
static bool follows_exec(const struct tail *tail, const struct tail_entry *entry)
{
	const struct tail_entry *last = entry - 1;
	uint64_t address =
		last->branch.flags & DSTRACE_BRANCH_TO_HIDDEN ? last->branch.from : last->branch.to;

	return entry->branch.flags & DSTRACE_BRANCH_FROM_HIDDEN && !last->loss &&
	       entry->space != last->space &&
	       locate(tail, entry->space, address) != locate(tail, last->space, address);
}

static void add(struct tail *tail, const struct tail_entry *entry)
{
	struct tail_entry *at = array_grow(tail->at, &tail->room, tail->count, sizeof(*at));

	if (!at) {
		tail->show->printer.out.failure = ENOMEM;
		return;
	}
	tail->at = at;
	at[tail->count++] = *entry;
}

/* A stop ends the trace where it is wanted, and so hides nothing. */
static bool hides_steps(const struct dstrace_item *item)
{
	return item->type == DSTRACE_ITEM_GAP && item->loss != DSTRACE_LOSS_STOPPED &&
	       dstrace_loss_info(item->loss)->lost_data;
}

static size_t find_last_exec(const struct tail *tail)
{
	for (size_t i = tail->count; i-- > 1;) {
		if (follows_exec(tail, &tail->at[i]))
			return i;
	}
	return 0;
}

static bool is_fault(const struct dstrace_moment *moment)
{
	return moment->kind == DSTRACE_MOMENT_FAULT && moment->register_mask & 1U << DSTRACE_REG_IP;
}

/* The first branch that does not enter the kernel takes the *@fault that came before it. */
static void add_branches(struct tail *tail, const struct dstrace_item *item,
			 const struct dstrace_moment **fault)
{
	tail->item = *item;
	for (size_t i = 0; i < item->count; i++) {
		add(tail, &(struct tail_entry){ item->branches[i], item->space,
						tail->count ? *fault : NULL, 0 });
		if (!(item->branches[i].flags & DSTRACE_BRANCH_TO_HIDDEN))
			*fault = NULL;
	}
}

void tail_read(struct tail *tail, struct show *show, const struct dstrace_thread *thread,
	       uint64_t most)
{
	const struct dstrace_cursor_options options = {
		.size = sizeof(options),
		.thread = thread,
		.last = most,
		.untimed = true,
		.moments = true,
	};
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	const struct dstrace_moment *fault = NULL;
	size_t first;

	*tail = (struct tail){
		.show = show,
		.item = { .size = sizeof(*item),
			  .cpu = -1,
			  .thread = thread,
			  .thread_name = thread->name },
	};
	if (dstrace_cursor_open(show->trace, &options, &cursor, show_first_error(show)))
		return;
	while (dstrace_cursor_next(cursor, &item, show_first_error(show)) > 0) {
		if (hides_steps(item))
			add(tail, &(struct tail_entry){ .loss = item->loss });
		if (item->type == DSTRACE_ITEM_GAP && item->cause)
			cli_warn_once(NULL, item->cause);
		if (item->type == DSTRACE_ITEM_MOMENT && is_fault(item->moment))
			fault = item->moment;
		if (item->type == DSTRACE_ITEM_BRANCHES)
			add_branches(tail, item, &fault);
	}
	dstrace_cursor_close(cursor);
	first = find_last_exec(tail);
	tail->is_cut = !first && tail->count >= most;
	tail->count -= first;
	if (first)
		memmove(tail->at, tail->at + first, tail->count * sizeof(*tail->at));
}

void tail_free(struct tail *tail)
{
	free(tail->at);
	tail->at = NULL;
	tail->count = tail->room = 0;
}

size_t tail_find_call(const struct tail *tail, const char *const *names)
{
	for (size_t i = tail->count; i--;) {
		const struct dstrace_location *to =
			locate(tail, tail->at[i].space, tail->at[i].branch.to);

		if (!to || !to->function || to->function_offset || to->part)
			continue;
		for (const char *const *name = names; *name; name++) {
			if (!strcmp(to->short_name, *name))
				return i;
		}
	}
	return SIZE_MAX;
}

static void feed(const struct tail *tail, const struct dstrace_item *item)
{
	dstrace_calls_feed(tail->show->tracker.calls, item, show_first_error(tail->show));
}

static void feed_gap(const struct tail *tail, enum dstrace_loss loss)
{
	struct dstrace_item item = tail->item;

	item.type = DSTRACE_ITEM_GAP;
	item.loss = loss;
	feed(tail, &item);
}

void tail_rewind(const struct tail *tail, size_t first)
{
	uint64_t branches = 0;

	/* A rewind keeps the callers that the last pass found, and that may have begun elsewhere.
	 */
	for (int i = 0; i < 2; i++)
		dstrace_calls_rewind(tail->show->tracker.calls, NULL, show_first_error(tail->show));
	for (size_t i = first; i < tail->count; i++)
		branches += !tail->at[i].loss;
	dstrace_calls_set_last(tail->show->tracker.calls, tail->item.thread, branches,
			       show_first_error(tail->show));
	/* Or else the first frame would pass for the outermost. */
	if (first || tail->is_cut)
		feed_gap(tail, DSTRACE_LOSS_RING_FULL);
}

const struct dstrace_stack *tail_feed(const struct tail *tail, size_t first, size_t end)
{
	struct dstrace_branch branches[BATCH];
	struct dstrace_item item = tail->item;

	item.branches = branches;
	while (first < end) {
		item.space = tail->at[first].space;
		item.count = 0;
		while (first < end && item.count < BATCH && !tail->at[first].loss &&
		       tail->at[first].space == item.space)
			branches[item.count++] = tail->at[first++].branch;
		if (item.count)
			feed(tail, &item);
		else
			feed_gap(tail, tail->at[first++].loss);
	}
	return dstrace_calls_stack(tail->show->tracker.calls, &item);
}
