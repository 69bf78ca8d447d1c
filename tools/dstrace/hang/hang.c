// SPDX-License-Identifier: GPL-2.0
/* Prints each group of threads that are alike: who they are, what they do, and their stack. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "hang.h"
#include "show/backtrace_text.h"
#include "waits.h"

/* The stacks share a screen, unless there are so many that each would get too little. */
#define SCREEN_LINES	   34
#define HEADING_LINES	   2
#define FEWEST_STACK_LINES 8
#define MOST_STACK_LINES   24

#define MOST_IDS 6

/* Gives each thread the index of the first that is like it. Returns how many groups there are. */
static size_t form_groups(const struct stuck_threads *threads, size_t *leaders)
{
	size_t groups = 0;

	for (size_t i = 0; i < threads->count; i++) {
		size_t first = 0;

		while (first < i && (leaders[first] != first ||
				     !stuck_alike(&threads->at[first], &threads->at[i])))
			first++;
		leaders[i] = first;
		groups += first == i;
	}
	return groups;
}

static void print_members(struct output *out, const struct stuck_threads *threads,
			  const size_t *leaders, size_t first)
{
	const struct dstrace_thread *leader = threads->at[first].thread;
	size_t count = 0, printed = 0;
	bool one_process = true, one_name = true;

	for (size_t i = first; i < threads->count; i++) {
		if (leaders[i] != first)
			continue;
		count++;
		one_process &= threads->at[i].thread->pid == leader->pid;
		one_name &= !strcmp(threads->at[i].thread->name, leader->name);
	}
	output_printf(out, "thread%s", plural(count, "s"));
	for (size_t i = first; i < threads->count && printed < MOST_IDS; i++) {
		const struct dstrace_thread *thread = threads->at[i].thread;

		if (leaders[i] != first)
			continue;
		output_printf(out, "%s %d", printed++ ? "," : "", thread->tid);
		if (printed == MOST_IDS && count > printed && one_name)
			output_printf(out, " and %zu more", count - printed);
		if (*thread->name && (!one_name || printed == MIN(count, MOST_IDS))) {
			output_printf(out, " (");
			print_name(out, thread->name, escape_for_terminal);
			output_printf(out, ")");
		}
	}
	if (count > printed && !one_name)
		output_printf(out, " and %zu more", count - printed);
	if (one_process && (count > 1 || leader->pid != leader->tid))
		output_printf(out, " of process %d", leader->pid);
}

static void print_loop(struct output *out, const struct loop *loop)
{
	output_printf(out, " in a loop of ");
	if (!loop->location->function) {
		print_name(out, basename(loop->location->object), escape_for_terminal);
		output_printf(out, " at +0x%" PRIx64 "-0x%" PRIx64, loop->first, loop->last);
		return;
	}
	print_name(out, loop->location->short_name, escape_for_terminal);
	if (!loop->file)
		return;
	output_printf(out, " at ");
	print_name(out, basename(loop->file), escape_for_terminal);
	output_printf(out, ":%" PRIu64, loop->first);
	if (loop->last != loop->first)
		output_printf(out, "-%" PRIu64, loop->last);
}

static void print_activity(struct output *out, const struct stuck_thread *stuck)
{
	const struct dstrace_moment *moment = stuck->moment;
	bool seen = moment && (moment->call >= 0 || moment->register_mask);

	if (!seen)
		output_printf(out, "by its last branches, ");
	if (!stuck->in_call)
		output_printf(out, stuck->loop.location ? "spinning" : "running");
	else if (stuck->call_name)
		output_printf(out, "blocked in %s", stuck->call_name);
	else if (stuck->call >= 0)
		output_printf(out, "blocked in system call %" PRId64, stuck->call);
	else
		output_printf(out, "blocked in a system call");
	if (stuck->descriptor >= 0)
		output_printf(out, " on descriptor %d", stuck->descriptor);
	if (stuck->loop.location)
		print_loop(out, &stuck->loop);
}

static void print_group(struct printer *printer, struct stuck_threads *threads,
			const size_t *leaders, size_t first, size_t lines)
{
	struct stuck_thread *stuck = &threads->at[first];
	struct output *out = &printer->out;

	output_printf(out, "%s%s", first ? "\n" : "", printer->palette->heading);
	print_members(out, threads, leaders, first);
	output_printf(out, ":%s ", printer->palette->plain);
	if (stuck->backtrace.depth || stuck->in_call)
		print_activity(out, stuck);
	else
		output_printf(out, "it did not answer, and has no branches");
	output_printf(out, "\n");
	stuck->backtrace.lines = lines;
	stuck->backtrace.brief = true;
	if (stuck->backtrace.depth)
		backtrace_text_print(printer, &stuck->backtrace);
}

bool hang_print(struct show *show, int signal)
{
	struct stuck_threads threads = stuck_find(show, signal);
	size_t *leaders = calloc(threads.count + 1, sizeof(*leaders));
	size_t groups = leaders ? form_groups(&threads, leaders) : 0;
	size_t share = MAX(SCREEN_LINES / (groups ?: 1), HEADING_LINES + FEWEST_STACK_LINES);

	if (!leaders)
		show->printer.out.failure = ENOMEM;
	for (size_t i = 0; groups && i < threads.count; i++) {
		if (leaders[i] == i)
			print_group(&show->printer, &threads, leaders, i,
				    MIN(share - HEADING_LINES, MOST_STACK_LINES));
	}
	waits_print(show, &threads);
	free(leaders);
	stuck_free(&threads);
	return groups;
}
