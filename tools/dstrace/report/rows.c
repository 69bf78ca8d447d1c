// SPDX-License-Identifier: GPL-2.0
/* Goes back from the last step, leaves out those that say nothing, and folds recursion. */
#include <stdlib.h>

#include "rows.h"
#include "show/repeats.h"

/* Loops within loops. */
#define MOST_OPEN 8

struct open_loop {
	size_t first; /* step */
	struct row count;
};

struct chooser {
	struct rows *rows;
	struct show *show;
	const struct steps *steps;
	struct repeat_key *keys; /* of each step */
	size_t lines;
	struct open_loop open[MOST_OPEN];
	size_t open_count;
};

static bool says_nothing(struct chooser *chooser, const struct step *step)
{
	const struct rows *rows = chooser->rows;
	const struct row *next = rows->count ? &rows->at[rows->count - 1] : NULL;
	const char *text;

	if (step->kind != STEP_LINE || step->event_count || !next || !step->place->file)
		return false;
	if (next->step == step + 1 && next->step->kind == STEP_LINE && !next->in_loop &&
	    next->step->depth == step->depth && places_share_line(next->step->place, step->place))
		return true;
	/* The code that enters and leaves a function has the line of its brace. */
	text = place_text(step->place, chooser->show);
	return text && *text && !text[strspn(text, "{}; ")];
}

/* Each open loop has a line set aside for its count. */
static bool has_room(const struct chooser *chooser, size_t lines)
{
	return chooser->rows->count + chooser->open_count + lines <= chooser->lines;
}

static void close_loops(struct chooser *chooser, size_t index)
{
	struct rows *rows = chooser->rows;

	while (chooser->open_count && chooser->open[chooser->open_count - 1].first >= index) {
		struct row count = chooser->open[--chooser->open_count].count;

		count.in_loop = chooser->open_count;
		rows->wants_more |= count.or_more;
		if (rows->count && rows->at[rows->count - 1].in_loop)
			rows->at[rows->count++] = count;
	}
}

static bool open_loop(struct chooser *chooser, size_t first, struct row count)
{
	if (!has_room(chooser, 2) || chooser->open_count == MOST_OPEN)
		return false;
	chooser->open[chooser->open_count++] = (struct open_loop){ first, count };
	return true;
}

/* Takes the steps from @end back to @first. False once there is no more room. */
static bool take_steps(struct chooser *chooser, size_t first, size_t end)
{
	struct rows *rows = chooser->rows;

	for (size_t i = end; i-- > first; close_loops(chooser, i)) {
		const struct step *step = &chooser->steps->at[i];

		if (step->kind == STEP_LOOP) {
			if (step->count > 1 && !open_loop(chooser, i - step->length,
							  (struct row){ .rounds = step->count,
									.or_more = step->or_more }))
				return false;
		} else if (!says_nothing(chooser, step)) {
			if (!has_room(chooser, 1))
				return false;
			rows->at[rows->count++] =
				(struct row){ .step = step, .in_loop = chooser->open_count };
		}
	}
	return true;
}

/* Loops have been folded already. What still repeats is a call, again and again or ever deeper. */
static struct repeat find_repeat(const struct chooser *chooser, size_t end)
{
	return chooser->open_count ? (struct repeat){ 1, 1 } : repeat_at_end(chooser->keys, end);
}

/* Whether steps are missing within a round's @length before @start. */
static bool may_start_earlier(const struct steps *steps, size_t start, size_t length)
{
	for (size_t i = 1; i <= length && i <= start; i++) {
		if (steps->at[start - i].kind == STEP_LEFT_OUT ||
		    steps->at[start - i].kind == STEP_GAP)
			return true;
	}
	return start < length && steps->starts_inside;
}

static bool take_all(struct chooser *chooser)
{
	const struct step *at = chooser->steps->at;

	for (size_t end = chooser->steps->count; end;) {
		struct repeat repeat = find_repeat(chooser, end);
		size_t first = end - repeat.length, start = end - repeat.length * repeat.rounds;
		const struct row count = {
			.rounds = repeat.rounds,
			.or_more = may_start_earlier(chooser->steps, start, repeat.length),
			.is_recursion =
				repeat.rounds > 1 && at[first - 1].depth != at[end - 1].depth
		};

		if ((repeat.rounds > 1 && !open_loop(chooser, first, count)) ||
		    !take_steps(chooser, first, end))
			return false;
		if (repeat.rounds > 1)
			close_loops(chooser, 0);
		end = start;
	}
	return true;
}

/* Nobody knows what ran in a gap, so no round has one. Only a run of gaps alone may be folded. */
static void set_key(struct chooser *chooser, size_t index)
{
	const struct step *step = &chooser->steps->at[index];
	struct repeat_key *key = &chooser->keys[index];

	*key = (struct repeat_key){ (uintptr_t)step->place, step->kind, step->count };
	if (step->kind == STEP_GAP)
		key->c = index && step[-1].kind == STEP_GAP && step[-1].loss == step->loss
				 ? key[-1].c
				 : index;
}

void rows_choose(struct rows *rows, struct show *show, const struct steps *steps, size_t lines)
{
	struct chooser chooser = { .rows = rows,
				   .show = show,
				   .steps = steps,
				   .keys = calloc(steps->count + 1, sizeof(*chooser.keys)),
				   .lines = lines < MOST_ROWS ? lines : MOST_ROWS };

	*rows = (struct rows){ 0 };
	if (!chooser.keys) {
		show->printer.out.failure = ENOMEM;
		return;
	}
	for (size_t i = 0; i < steps->count; i++)
		set_key(&chooser, i);
	/* Where the thread ended, it did something else. */
	if (steps->count)
		chooser.keys[steps->count - 1].a = 0;
	if (take_all(&chooser))
		rows->wants_more = true;
	close_loops(&chooser, 0);
	free(chooser.keys);
}
