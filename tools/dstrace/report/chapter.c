// SPDX-License-Identifier: GPL-2.0
/* Shares a thread's lines between its call stack and its last steps. */
#include <sys/param.h>

#include "chapter.h"
#include "print/numbers.h"
#include "rows_print.h"
#include "show/backtrace.h"

/* Threads that are decoded to find some that were in the middle of something. */
#define MOST_GLANCES	8
#define BYSTANDER_STEPS 3
/* Steps without source lines say little about a program that merely failed. */
#define BARE_STEPS 6

static const char *const titles[] = {
	[SCOPE_OWN] = "its own last steps, oldest first (--last N has every branch):",
	[SCOPE_LIBRARIES] = "last steps, in libraries; the trace has none of the program's own:",
};

/* The lines since the last flush. A chapter is far smaller than the buffer. */
static size_t count_lines(const struct output *out)
{
	size_t lines = 0;

	for (size_t i = 0; i < out->used; i++)
		lines += out->buffer[i] == '\n';
	return lines;
}

static void print_heading(struct story *story)
{
	struct printer *printer = &story->show->printer;

	printer->options->format->listing->begin_code(printer, &story->tail.item);
}

/* A panic unwinds the stack, and exit() buries it. It is shown as the program last left it. */
static void print_stack_at_last_call(struct story *story, size_t lines)
{
	const struct dstrace_stack *stack;

	if (story->walk.last_call == SIZE_MAX)
		return;
	tail_rewind(&story->tail, 0);
	stack = tail_feed(&story->tail, 0, story->walk.last_call);
	if (stack && stack->depth)
		backtrace_print_stack(story->show, &story->tail.item, stack,
				      story->tail.at[story->walk.last_call].branch.from, lines);
}

static void explain_no_steps(struct story *story, const struct ending *ending)
{
	struct output *out = &story->show->printer.out;

	if (!story->tail.is_cut && !ending->thread->overwritten)
		output_printf(
			out,
			"  the trace has no step of the program's own; --last N has every branch\n");
	else
		output_printf(
			out,
			"  its own steps are older than the last %s branches, which are all the system's%s\n",
			format_count((char[COUNT_ROOM]){ 0 }, story->tail.count),
			story_has_panic(story) ? "; try RUST_BACKTRACE=0" : "");
}

size_t chapter_print(struct story *story, const struct ending *ending, size_t lines)
{
	bool is_failure = ending->kind == ENDING_FAILURE;
	enum scope widest = is_failure ? SCOPE_OWN : SCOPE_LIBRARIES;
	struct output *out = &story->show->printer.out;
	size_t stack_lines = MAX(lines / 3, 4), used, left;
	const struct step *last;

	story_choose(story, lines, widest);
	last = story_last_step(story);
	if (is_failure && !last)
		return 0;
	output_flush(out);
	if (is_failure || ending->kind == ENDING_PANIC)
		print_stack_at_last_call(story, stack_lines);
	else
		backtrace_print_brief(story->show, ending->thread, ending->ip, stack_lines);
	print_heading(story);
	used = count_lines(out) + 1;
	left = used < lines ? lines - used : 1;
	if (is_failure && !last->place->file)
		left = MIN(left, BARE_STEPS);
	rows_choose(&story->rows, story->show, &story->steps, left);
	if (story->rows.count)
		output_printf(out, "  %s\n", titles[story->walk.places->scope]);
	else
		explain_no_steps(story, ending);
	rows_print(&story->rows, story->show);
	return count_lines(out);
}

static bool has_chapter(const struct endings *endings, const struct dstrace_thread *thread)
{
	for (size_t i = 0; i < endings->count; i++) {
		if (endings->at[i].thread == thread)
			return true;
	}
	return false;
}

size_t chapter_print_bystanders(struct story *story, const struct endings *endings,
				const struct dstrace_thread *thread, size_t lines)
{
	struct output *out = &story->show->printer.out;
	const struct dstrace_thread *other;
	size_t glances = 0;

	output_flush(out);
	for (size_t i = 0; (other = dstrace_trace_thread(story->show->trace, i)); i++) {
		if (other->pid != thread->pid || has_chapter(endings, other))
			continue;
		/* The heading and a blank line take two more. */
		if (++glances > MOST_GLANCES || count_lines(out) + BYSTANDER_STEPS + 2 > lines)
			break;
		story_glance(story, other);
		story_choose(story, BYSTANDER_STEPS, SCOPE_OWN);
		if (!story->walk.is_inside || !story_last_step(story))
			continue;
		print_heading(story);
		rows_print(&story->rows, story->show);
	}
	return count_lines(out);
}
