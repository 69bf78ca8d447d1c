// SPDX-License-Identifier: GPL-2.0
/*
 * The last kernel branches of one CPU, in a ring for each level of interrupt or exception.
 *
 * A handler writes only to its own ring, and that is dropped when it returns. So however long an
 * interrupt takes, or an oops takes to print, the branches before it are kept.
 */
#include <linux/kernel.h>

#include "bts/oops/history.h"

/* With IBT a function's kprobe sits after its ENDBR. */
#define ENTRY_SLACK	4

static unsigned int steps_kept(const struct oops_level *level)
{
	return min_t(u64, level->count, OOPS_LEVEL_STEPS);
}

static size_t index_by_age(const struct oops_level *level, unsigned int age)
{
	return (size_t)(level->count - 1 - age) % OOPS_LEVEL_STEPS;
}

static void append(struct oops_level *level, struct oops_step step)
{
	level->count++;
	level->steps[index_by_age(level, 0)] = step;
	level->branches += (step.kind == OOPS_BRANCH) + step.left_out;
	level->has_gap |= step.kind == OOPS_GAP;
}

void oops_history_add(struct oops_history *history, struct oops_step step)
{
	append(&history->levels[history->top], step);
}

const struct oops_step *oops_history_newest(const struct oops_history *history)
{
	const struct oops_level *level = &history->levels[history->top];

	return &level->steps[index_by_age(level, 0)];
}

/* The handlers in progress will not return here, so their branches become plain history. */
void oops_history_flatten(struct oops_history *history)
{
	struct oops_level *level;
	unsigned int age;

	for (level = history->levels + 1; level <= history->levels + history->top; level++)
		for (age = steps_kept(level); age--;)
			append(history->levels, level->steps[index_by_age(level, age)]);
	history->top = 0;
}

/* An interrupt or exception at @from has gone to its handler. */
void oops_history_enter(struct oops_history *history, unsigned long from, unsigned long to,
			bool in_kernel)
{
	struct oops_level *level;

	if (history->top == OOPS_LEVELS - 1)
		oops_history_flatten(history);
	level = &history->levels[++history->top];
	level->interrupted = from;
	level->in_kernel = in_kernel;
	level->has_gap = false;
	level->branches = 0;
	level->count = 0;
	append(level, (struct oops_step) { from, to });
}

/* The level that a return to @to ends, or 0. After a gap it need not be the top one. */
static unsigned int level_ended(const struct oops_history *history, unsigned long to)
{
	unsigned int level = history->top;

	while (level && history->levels[level].has_gap && history->levels[level].interrupted != to)
		level--;
	/* A handler may skip or redirect what it interrupted, but a gap leaves that in doubt. */
	return level == history->top || history->levels[level].interrupted == to ? level : 0;
}

/* A handler has returned to @to. False if its beginning is not here. */
bool oops_history_return(struct oops_history *history, unsigned long to)
{
	unsigned int ended = level_ended(history, to), left_out = 1;
	unsigned long interrupted = history->levels[ended].interrupted;
	struct oops_level *level;

	if (!ended)
		return false;
	for (; history->top >= ended; history->top--)
		left_out += history->levels[history->top].branches;
	level = &history->levels[history->top];
	level->steps[index_by_age(level, 0)].left_out += left_out;
	level->branches += left_out;
	if (to != interrupted)
		append(level, (struct oops_step) { interrupted, to });
	return true;
}

/* A task has returned from a handler in which it slept. What it did @before that goes on. */
void oops_history_resume(struct oops_history *history, const struct oops_excerpt *before)
{
	struct oops_level *level = history->levels;
	unsigned int i = before->count;

	history->top = 0;
	level->count = 0;
	while (i--)
		append(level, before->steps[i]);
	level->steps[index_by_age(level, 0)].slept = true;
}

static void copy_from(const struct oops_history *history, int number, unsigned int age,
		      struct oops_excerpt *excerpt)
{
	for (excerpt->count = 0; number >= 0; number--, age = 0) {
		const struct oops_level *level = &history->levels[number];

		for (; age < steps_kept(level) && excerpt->count < excerpt->room; age++)
			excerpt->steps[excerpt->count++] = level->steps[index_by_age(level, age)];
		/* The level below does not join on to one that has wrapped. */
		if (level->count > OOPS_LEVEL_STEPS)
			break;
	}
}

void oops_history_before(const struct oops_history *history, unsigned int level,
			 struct oops_excerpt *excerpt)
{
	copy_from(history, level - 1, 0, excerpt);
}

/* False unless an exception at @ip is in progress, and began on this CPU with no switch since. */
bool oops_history_before_exception(const struct oops_history *history, unsigned long ip,
				   struct oops_excerpt *excerpt)
{
	unsigned int level = history->top;

	while (level && history->levels[level].interrupted != ip)
		level--;
	if (level)
		oops_history_before(history, level, excerpt);
	return level;
}

/* For a @function that the running code has just called. */
bool oops_history_up_to_call(const struct oops_history *history, unsigned long function,
			     struct oops_excerpt *excerpt)
{
	const struct oops_level *level = &history->levels[history->top];
	unsigned int age;

	for (age = 0; age < steps_kept(level); age++) {
		if (function - level->steps[index_by_age(level, age)].to <= ENTRY_SLACK) {
			copy_from(history, history->top, age, excerpt);
			return true;
		}
	}
	return false;
}
