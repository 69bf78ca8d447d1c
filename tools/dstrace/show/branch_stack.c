// SPDX-License-Identifier: GPL-2.0
/* A branch stack is a short trace of its own: no loop or straight code spans two of them. */
#include <stdlib.h>

#include "branch_stack.h"
#include "fold.h"
#include "listing.h"

/* Where the straight code after @branch starts; 0 if it may not lead to the next entry. */
static uint64_t straight_code_after(const struct dstrace_item *item,
				    const struct dstrace_branch *branch)
{
	if (item->branch_stack_kind != DSTRACE_BRANCH_STACK_ALL ||
	    (branch->flags & DSTRACE_BRANCH_WRONG_PATH))
		return 0;
	return branch->to;
}

/* An old perf maps the kernel from address 0, where an empty entry would seem to lie. */
static bool passes(struct show *show, const struct dstrace_item *item,
		   const struct dstrace_branch *branch)
{
	if (branch->flags & DSTRACE_BRANCH_EMPTY)
		return !filter_has_patterns(&show->filter);
	return filter_branch(&show->filter, show->tracker.symbols, item->space, branch);
}

static void begin(struct show *show, const struct dstrace_item *entries)
{
	const struct show_format *format = show->options->format;

	if (!format->begin_branch_stack)
		return;
	format->begin_branch_stack(&show->printer, entries);
	printer_note_printed(&show->printer, entries);
}

static void print_entries(struct show *show, const struct dstrace_item *item)
{
	struct dstrace_item entries = *item;
	uint64_t last_target = 0;
	bool begun = false;

	entries.type = DSTRACE_ITEM_BRANCHES;
	/* The time is the sample's, and its branches came earlier. */
	entries.time = 0;
	for (size_t i = 0; i < item->branch_stack_count; i++) {
		const struct dstrace_branch *branch = &item->branch_stack[i];
		uint64_t start = last_target;

		last_target = straight_code_after(item, branch);
		if (!passes(show, item, branch)) {
			show->filtered = true;
			continue;
		}
		if (!begun)
			begin(show, &entries);
		begun = true;
		/* The heading has their number. */
		if ((branch->flags & DSTRACE_BRANCH_EMPTY) && show->options->format->for_people)
			continue;
		if (show->options->fold)
			fold_add(show, &entries, branch, start);
		else
			listing_print_branch(show, &entries, branch, start);
	}
	fold_flush(show);
}

static void print_nested(struct show *show, const struct dstrace_item *item, bool with_sample)
{
	struct dstrace_branch *kept = calloc(item->branch_stack_count + 1, sizeof(*kept));
	struct dstrace_item chosen = *item;

	if (!kept) {
		show->printer.out.failure = ENOMEM;
		return;
	}
	chosen.branch_stack = kept;
	chosen.branch_stack_count = 0;
	for (size_t i = 0; i < item->branch_stack_count; i++) {
		if (passes(show, item, &item->branch_stack[i]))
			kept[chosen.branch_stack_count++] = item->branch_stack[i];
	}
	if (with_sample) {
		printer_print_item(&show->printer, &chosen);
	} else if (chosen.branch_stack_count) {
		show->options->format->branch_stack_alone(&show->printer, &chosen);
		printer_note_printed(&show->printer, item);
	}
	free(kept);
}

void branch_stack_print(struct show *show, const struct dstrace_item *item, bool with_sample)
{
	if (show->options->format->branch_stack_alone) {
		print_nested(show, item, with_sample);
		return;
	}
	print_entries(show, item);
	if (with_sample)
		printer_print_item(&show->printer, item);
}
