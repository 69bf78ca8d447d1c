// SPDX-License-Identifier: GPL-2.0
/* Naming an instruction is slow, so a story goes back only as far as its lines need. */
#include "story.h"

#define MOST_BRANCHES	(1 << 20)
#define GLANCE_BRANCHES (1 << 14)
/* Only recursion makes so many, and its exact depth is not worth the memory. */
#define MOST_STEPS     10000
#define FIRST_BRANCHES 512
#define BARE_BRANCHES  (64 * FIRST_BRANCHES)

/* What comes after these only cleans up, and would push out the steps that led to them. */
static const char *const exits[] = { "exit", "__GI_exit", NULL };
static const char *const panics[] = { "rust_panic", "__rustc::rust_panic", NULL };

static void read_tail(struct story *story, const struct dstrace_thread *thread, uint64_t most)
{
	tail_free(&story->tail);
	tail_read(&story->tail, story->show, thread, most);
	story->walk = (struct walk){ .tail = &story->tail,
				     .steps = &story->steps,
				     .end = story->tail.count };
}

static bool ends_in_handler(const struct tail *tail)
{
	const struct dstrace_stack *stack;

	tail_rewind(tail, 0);
	stack = tail_feed(tail, 0, tail->count);
	for (size_t i = 0; stack && i < stack->depth; i++) {
		if (dstrace_stack_frame(stack, i)->entry == DSTRACE_ENTRY_SIGNAL)
			return true;
	}
	return false;
}

static bool end_at_call(struct story *story, const char *const *names)
{
	size_t index = tail_find_call(&story->tail, names);

	if (index != SIZE_MAX)
		story->walk.end = index + 1;
	return index != SIZE_MAX;
}

bool story_read(struct story *story, const struct ending *ending)
{
	read_tail(story, ending->thread, MOST_BRANCHES);
	story->walk.ip = ending->ip;
	story->walk.signal = ending->signal;
	switch (ending->kind) {
	case ENDING_HANDLED_FAULT:
		return ends_in_handler(&story->tail);
	case ENDING_PANIC:
		return end_at_call(story, panics);
	case ENDING_FAILURE:
		return end_at_call(story, exits);
	default:
		return true;
	}
}

void story_glance(struct story *story, const struct dstrace_thread *thread)
{
	read_tail(story, thread, GLANCE_BRANCHES);
}

static void choose_in_scope(struct story *story, size_t lines)
{
	struct places *places = story->walk.places;
	size_t end = story->walk.end;

	for (size_t branches = FIRST_BRANCHES;; branches *= 8) {
		size_t first = end > branches ? end - branches : 0;
		const struct step *last;

		do {
			places->misjudged = false;
			walk_from(&story->walk, first);
		} while (places->misjudged);
		rows_choose(&story->rows, story->show, &story->steps, lines);
		if (story->steps.no_memory)
			story->show->printer.out.failure = ENOMEM;
		if (!first || story->steps.count > MOST_STEPS || story->show->printer.out.failure)
			return;
		/* Code without lines may be a library's, linked into a program that has them. */
		last = story_last_step(story);
		if (!story->rows.wants_more && last &&
		    (last->place->file || branches >= BARE_BRANCHES))
			return;
	}
}

void story_choose(struct story *story, size_t lines, enum scope widest)
{
	for (enum scope scope = SCOPE_OWN; scope <= widest; scope++) {
		story->walk.places = &story->places[scope];
		story->places[scope].show = story->show;
		story->places[scope].scope = scope;
		choose_in_scope(story, lines);
		if (story_last_step(story))
			return;
	}
}

const struct step *story_last_step(const struct story *story)
{
	for (size_t i = 0; i < story->rows.count; i++) {
		const struct step *step = story->rows.at[i].step;

		if (step && step->kind == STEP_LINE)
			return step;
	}
	return NULL;
}

bool story_has_panic(const struct story *story)
{
	return tail_find_call(&story->tail, panics) != SIZE_MAX;
}

void story_free(struct story *story)
{
	for (enum scope scope = SCOPE_OWN; scope < SCOPES; scope++)
		places_free(&story->places[scope]);
	tail_free(&story->tail);
	steps_free(&story->steps);
}
