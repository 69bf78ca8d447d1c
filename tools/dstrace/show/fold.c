// SPDX-License-Identifier: GPL-2.0
/*
 * Collects a window of branches and finds the loops in it, from the end backwards, because the
 * end of a trace matters most. Interrupts come at random points of a loop, so returns from the
 * kernel are ignored when rounds are compared. The last round is the one printed, with any such
 * returns that it has.
 */
#include <errno.h>
#include <stdlib.h>

#include "fold.h"
#include "listing.h"
#include "repeats.h"

struct fold_line {
	struct dstrace_item item;
	struct dstrace_branch branch;
	uint64_t last_target;
	size_t rounds; /* of the loop that it is printed in; 1 outside loops; 0 if not printed */
	bool opens;    /* it is the first printed line of that loop */
	bool longer;   /* that loop may have begun before the window */
};

struct fold {
	size_t count;
	size_t key_count;
	uint64_t setting; /* counts the changes of name, mappings and CPU, which no loop may span */
	struct fold_line lines[FOLD_WINDOW];
	struct repeat_key keys[FOLD_WINDOW];
	size_t line_of_key[FOLD_WINDOW];
};

static bool has_same_setting(const struct show *show, const struct dstrace_item *a,
			     const struct dstrace_item *b)
{
	return a->thread_name == b->thread_name && a->space == b->space &&
	       a->mappings_lost == b->mappings_lost &&
	       (a->cpu == b->cpu ||
		!(dstrace_trace_info(show->trace)->flags & DSTRACE_TRACE_PER_CPU));
}

void fold_add(struct show *show, const struct dstrace_item *item,
	      const struct dstrace_branch *branch, uint64_t last_target)
{
	struct fold *fold = show->fold ?: calloc(1, sizeof(*fold));

	if (!fold) {
		show->printer.out.failure = ENOMEM;
		return;
	}
	show->fold = fold;
	if (fold->count == FOLD_WINDOW ||
	    (fold->count && fold->lines[0].item.thread != item->thread))
		fold_flush(show);
	if (fold->count && !has_same_setting(show, &fold->lines[fold->count - 1].item, item))
		fold->setting++;
	fold->lines[fold->count] =
		(struct fold_line){ .item = *item, .last_target = last_target, .rounds = 1 };
	if (branch)
		fold->lines[fold->count].branch = *branch;
	if (!branch || !(branch->flags & DSTRACE_BRANCH_FROM_HIDDEN)) {
		fold->line_of_key[fold->key_count] = fold->count;
		fold->keys[fold->key_count++] =
			branch ? (struct repeat_key){ branch->from, branch->to, fold->setting }
			       : (struct repeat_key){ 0, fold->count, fold->setting };
	}
	fold->count++;
}

/* From the end, until there are @wanted lines. Returns how many keys are left before those. */
static size_t mark_loops(struct fold *fold, size_t wanted)
{
	size_t end = fold->key_count;

	for (size_t lines = 0; end && lines < wanted;) {
		struct repeat repeat = repeat_at_end(fold->keys, end);
		size_t start = end - repeat.rounds * repeat.length;

		if (repeat.rounds > 1) {
			size_t shown = fold->line_of_key[end - repeat.length - 1] + 1;

			for (size_t i = fold->line_of_key[start]; i <= fold->line_of_key[end - 1];
			     i++)
				fold->lines[i].rounds = i < shown ? 0 : repeat.rounds;
			fold->lines[shown].opens = true;
			fold->lines[shown].longer = start < repeat.length;
		}
		lines += repeat.length;
		end = start;
	}
	return end;
}

/* Where the last @wanted lines begin. A loop is not cut. */
static size_t find_start(const struct fold *fold, size_t wanted)
{
	size_t start = fold->count;

	while (start && wanted)
		wanted -= fold->lines[--start].rounds > 0;
	while (start && fold->lines[start].rounds > 1 && !fold->lines[start].opens)
		start--;
	return start;
}

bool fold_has_enough(struct show *show)
{
	struct fold *fold = show->fold;

	if (!fold || mark_loops(fold, show->options->lines) >= REPEAT_REACH)
		return fold;
	fold->count = fold->key_count = 0;
	return false;
}

void fold_flush(struct show *show)
{
	struct printer *printer = &show->printer;
	struct fold *fold = show->fold;

	if (!fold)
		return;
	mark_loops(fold, show->options->lines ?: SIZE_MAX);
	for (size_t i = find_start(fold, show->options->lines ?: SIZE_MAX); i < fold->count; i++) {
		const struct fold_line *line = &fold->lines[i];

		if (line->opens) {
			printer->options->format->listing->loop(printer, &line->item, line->rounds,
								line->longer);
			printer_note_printed(printer, &line->item);
		}
		printer->in_loop = line->rounds > 1;
		if (line->item.type != DSTRACE_ITEM_BRANCHES)
			printer_print_item(printer, &line->item);
		else if (line->rounds)
			listing_print_branch(show, &line->item, &line->branch, line->last_target);
	}
	printer->in_loop = false;
	fold->count = fold->key_count = 0;
}
