// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "common/own_code.h"
#include "waits.h"

/* Beside those in a deadlock. */
#define MOST_WAITERS 6

struct waits {
	struct show *show;
	const struct stuck_threads *threads;
	bool *printed; /* by the index in @threads */
};

static pid_t owner_of(const struct stuck_thread *stuck)
{
	return stuck->moment ? stuck->moment->waits_for : 0;
}

/* NULL if it is not among the threads. */
static const struct stuck_thread *find(const struct stuck_threads *threads, pid_t tid)
{
	for (size_t i = threads->count; tid && i--;) {
		if (threads->at[i].thread->tid == tid)
			return &threads->at[i];
	}
	return NULL;
}

static const struct stuck_thread *awaited_by(const struct stuck_threads *threads,
					     const struct stuck_thread *stuck)
{
	return find(threads, owner_of(stuck) ?: stuck->joins);
}

static bool is_in_cycle(const struct stuck_threads *threads, const struct stuck_thread *first)
{
	const struct stuck_thread *stuck = first;

	for (size_t i = 0; stuck && i < threads->count; i++) {
		stuck = awaited_by(threads, stuck);
		if (stuck == first)
			return true;
	}
	return false;
}

/* Names the innermost function of the program's own, and its line. */
static void print_place(struct printer *printer, const struct backtrace *backtrace)
{
	struct output *out = &printer->out;

	for (size_t i = 0; i < backtrace->depth; i++) {
		const struct dstrace_location *location = backtrace->frames[i].location;
		const struct dstrace_inlined *call = printer_inlined(printer, location);
		const char *file = location->file;
		unsigned int line = location->line;

		for (; call && file && is_system_source(file); call = call->outer) {
			file = call->call_file;
			line = call->call_line;
		}
		if (!file || is_system_object(location->object) || is_system_source(file))
			continue;
		output_printf(out, " at ");
		print_name(out, basename(file), escape_for_terminal);
		output_printf(out, ":%u", line);
		return;
	}
}

static void print_mutex(struct show *show, const struct dstrace_moment *moment)
{
	const struct dstrace_location *data = dstrace_symbols_find_data(
		show->tracker.symbols, moment->space, moment->arguments[0]);
	struct output *out = &show->printer.out;

	output_printf(out, " waits for mutex ");
	if (!data || !data->function) {
		output_printf(out, "0x%" PRIx64, moment->arguments[0]);
		return;
	}
	print_name(out, data->function, escape_for_terminal);
	if (data->function_offset)
		output_printf(out, "+0x%" PRIx64, data->function_offset);
}

static void print_wait(struct waits *waits, const struct stuck_thread *stuck)
{
	const struct stuck_thread *other = awaited_by(waits->threads, stuck);
	struct output *out = &waits->show->printer.out;

	waits->printed[stuck - waits->threads->at] = true;
	output_printf(out, "  thread %d", stuck->thread->tid);
	print_place(&waits->show->printer, &stuck->backtrace);
	if (!owner_of(stuck)) {
		output_printf(out, " waits for thread %d to end\n", other->thread->tid);
		return;
	}
	print_mutex(waits->show, stuck->moment);
	if (other == stuck)
		output_printf(out, ", which it holds itself\n");
	else
		output_printf(out, ", held by thread %d%s\n", owner_of(stuck),
			      other ? "" : ", which has ended or is not traced");
}

static void print_title(struct printer *printer, const char *title)
{
	output_printf(&printer->out, "\n%s%s%s\n", printer->palette->alarm, title,
		      printer->palette->plain);
}

static void print_deadlocks(struct waits *waits)
{
	const struct stuck_threads *threads = waits->threads;

	for (size_t i = 0; i < threads->count; i++) {
		const struct stuck_thread *stuck = &threads->at[i];

		if (waits->printed[i] || !is_in_cycle(threads, stuck))
			continue;
		print_title(&waits->show->printer, "deadlock:");
		for (; !waits->printed[stuck - threads->at]; stuck = awaited_by(threads, stuck))
			print_wait(waits, stuck);
	}
}

void waits_print(struct show *show, const struct stuck_threads *threads)
{
	struct waits waits = { show, threads, calloc(threads->count + 1, sizeof(bool)) };
	size_t others = 0;

	if (!waits.printed) {
		show->printer.out.failure = ENOMEM;
		return;
	}
	print_deadlocks(&waits);
	for (size_t i = 0; i < threads->count; i++) {
		if (waits.printed[i] || !owner_of(&threads->at[i]))
			continue;
		if (!others)
			print_title(&show->printer, "waiting for a mutex:");
		if (others++ < MOST_WAITERS)
			print_wait(&waits, &threads->at[i]);
	}
	if (others > MOST_WAITERS)
		output_printf(&show->printer.out, "  ... and %zu more\n", others - MOST_WAITERS);
	free(waits.printed);
}
