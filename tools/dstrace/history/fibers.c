// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "fibers.h"

struct resumption {
	uint64_t branches;
	struct frame *top;
};

/* What makes a frame the same as an earlier one. */
struct shared_frame {
	const struct frame *outer;
	uint64_t address; /* in the outermost, its fiber */
	struct frame *frame;
};

struct fibers {
	struct dstrace_calls *calls;
	const struct dstrace_space *space;
	uint64_t turn;
	LIST(struct resumption) resumptions; /* of the item at hand */
	size_t next;
	void *shared; /* a tree for tsearch() */
};

static int compare_frames(const void *left, const void *right)
{
	const struct shared_frame *a = left, *b = right;

	if (a->outer != b->outer)
		return (uintptr_t)a->outer < (uintptr_t)b->outer ? -1 : 1;
	return (a->address > b->address) - (a->address < b->address);
}

/* The odd step keeps depths apart for GDB, which gets only their low bits. */
static int base_depth(uint64_t fiber)
{
	return (int)(fiber % FIBER_RANGES) * (FIBER_DEPTHS + 61);
}

static struct frame *share(struct fibers *fibers, struct frame *outer, enum frame_kind kind,
			   uint64_t address)
{
	const struct shared_frame wanted = { outer, address, NULL };
	struct shared_frame *shared, **found = tfind(&wanted, &fibers->shared, compare_frames);

	if (found)
		return (*found)->frame;
	shared = must(malloc(sizeof(*shared)));
	*shared = wanted;
	shared->frame = frame_new(outer, kind, outer ? address : 0,
				  outer ? outer->depth + 1 : base_depth(address));
	must(tsearch(shared, &fibers->shared, compare_frames));
	return shared->frame;
}

static uint64_t return_address(struct fibers *fibers, const struct dstrace_frame *frame)
{
	const struct dstrace_instruction *call;

	if (frame->entry != DSTRACE_ENTRY_CALL)
		return frame->site;
	call = dstrace_calls_instruction(fibers->calls, fibers->space, frame->site);
	return frame->site + (call ? call->length : 0);
}

/* Callers that may be another fiber's are left unknown. */
static struct frame *convert(struct fibers *fibers, const struct dstrace_stack *stack, size_t depth)
{
	size_t first = 0;
	struct frame *top;

	while (first + 1 < depth && dstrace_stack_frame(stack, first)->fiber_guessed)
		first++;
	top = first || !stack->whole
		      ? frame_new(NULL, FRAME_UNKNOWN, 0, base_depth(stack->fiber) + (int)first)
		      : share(fibers, NULL, FRAME_UNKNOWN, stack->fiber);
	for (size_t i = first + 1; i < depth; i++) {
		const struct dstrace_frame *frame = dstrace_stack_frame(stack, i);

		if (frame->entry != DSTRACE_ENTRY_JUMP)
			top = share(fibers, top,
				    frame->entry == DSTRACE_ENTRY_SIGNAL ? FRAME_SIGNAL
									 : FRAME_CALLED,
				    return_address(fibers, frame));
	}
	return top;
}

/* Only a branch at a time shows the stack just after a switch. */
void fibers_feed(struct fibers *fibers, const struct dstrace_item *item)
{
	struct dstrace_item single = *item;

	fibers->resumptions.count = fibers->next = 0;
	if (item->type != DSTRACE_ITEM_BRANCHES) {
		dstrace_calls_feed(fibers->calls, item, NULL);
		return;
	}
	fibers->space = item->space;
	for (single.count = 1; single.branches < item->branches + item->count; single.branches++) {
		const struct dstrace_stack *stack;

		if (dstrace_calls_feed(fibers->calls, &single, NULL))
			return;
		stack = dstrace_calls_stack(fibers->calls, item);
		if (stack->turn != fibers->turn && stack->depth)
			list_add(&fibers->resumptions,
				 (struct resumption){ stack->branches,
						      convert(fibers, stack, stack->depth) });
		fibers->turn = stack->turn;
	}
}

struct frame *fibers_find(struct fibers *fibers, uint64_t branches)
{
	for (; fibers->next < fibers->resumptions.count; fibers->next++) {
		const struct resumption *next = &fibers->resumptions.at[fibers->next];

		if (next->branches >= branches)
			return next->branches == branches ? next->top : NULL;
	}
	return NULL;
}

struct fibers *fibers_open(struct dstrace_trace *trace, struct dstrace_symbols *symbols,
			   const struct dstrace_cursor_options *options, uint64_t items)
{
	struct fibers *fibers = must(calloc(1, sizeof(*fibers)));
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	if (dstrace_calls_open(symbols, &fibers->calls, NULL) ||
	    dstrace_calls_set_last(fibers->calls, options->thread, options->last, NULL) ||
	    dstrace_cursor_open(trace, options, &cursor, NULL)) {
		fibers_close(fibers);
		return NULL;
	}
	while (items-- && dstrace_cursor_next(cursor, &item, NULL) > 0) {
		if (items)
			dstrace_calls_feed(fibers->calls, item, NULL);
		else
			fibers_feed(fibers, item);
	}
	dstrace_cursor_close(cursor);
	return fibers;
}

void fibers_close(struct fibers *fibers)
{
	if (!fibers)
		return;
	dstrace_calls_close(fibers->calls);
	tdestroy(fibers->shared, free);
	free(fibers->resumptions.at);
	free(fibers);
}
