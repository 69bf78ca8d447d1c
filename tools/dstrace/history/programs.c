// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "programs.h"

typedef LIST(const struct dstrace_thread *) threads_t;

struct dstrace_view program_view(const struct program *program, size_t age)
{
	struct dstrace_view view = { 0 };

	dstrace_process_view(program->trace, program->pid,
			     program->first_view + program->views - 1 - age, &view);
	return view;
}

static bool has_moment(const struct program *program, const struct dstrace_moment *moment)
{
	if (moment->thread->pid != program->pid)
		return false;
	for (size_t age = 0; age < program->views; age++) {
		if (program_view(program, age).space == moment->space)
			return true;
	}
	return false;
}

const char *program_signal_name(int signal)
{
	static char name[32];

	if (sigabbrev_np(signal))
		(void)snprintf(name, sizeof(name), "SIG%s", sigabbrev_np(signal));
	else
		(void)snprintf(name, sizeof(name), "signal %d", signal);
	return name;
}

static void add_process(programs_t *programs, struct dstrace_trace *trace,
			const struct dstrace_thread *thread)
{
	struct program program = { .trace = trace, .pid = thread->pid };
	struct dstrace_view view;
	bool has_code = false, more = true;

	for (size_t i = 0; more; i++) {
		more = dstrace_process_view(trace, thread->pid, i, &view);
		if (!more || view.begins) {
			program.end = more ? view.position : UINT64_MAX;
			program.views = i - program.first_view;
			program.name = dstrace_thread_name_at(trace, thread, program.end - 1);
			if (has_code)
				list_add(programs, program);
			program.first_view = i;
			program.begin = program.end;
			has_code = false;
		}
		has_code |= more && view.space;
	}
}

/* The main thread of each process comes first. */
static int by_process(const void *left, const void *right)
{
	const struct dstrace_thread *a = *(const struct dstrace_thread *const *)left;
	const struct dstrace_thread *b = *(const struct dstrace_thread *const *)right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (b->tid == b->pid) - (a->tid == a->pid) ?: a->index < b->index ? -1 : 1;
}

static int by_begin(const void *left, const void *right)
{
	const struct program *a = left, *b = right;

	return a->begin != b->begin ? (a->begin < b->begin ? -1 : 1) : a->pid - b->pid;
}

static void find_crashes(programs_t *programs, const struct dstrace_trace *trace)
{
	const struct dstrace_moment *moment;

	for (size_t i = 0; (moment = dstrace_trace_moment(trace, i)); i++) {
		if (moment->kind != DSTRACE_MOMENT_FATAL)
			continue;
		for_each_in(program, programs) {
			if (!program->crash && has_moment(program, moment))
				program->crash = moment;
		}
	}
}

void programs_find(programs_t *programs, struct dstrace_trace *trace)
{
	const struct dstrace_thread *thread;
	threads_t threads = { 0 };

	for (size_t i = 0; (thread = dstrace_trace_thread(trace, i)); i++)
		list_add(&threads, thread);
	if (threads.count)
		qsort((void *)threads.at, threads.count, sizeof(void *), by_process);
	for (size_t i = 0; i < threads.count; i++) {
		if (!i || threads.at[i]->pid != threads.at[i - 1]->pid)
			add_process(programs, trace, threads.at[i]);
	}
	free((void *)threads.at);
	if (programs->count)
		qsort(programs->at, programs->count, sizeof(*programs->at), by_begin);
	find_crashes(programs, trace);
}

void programs_print(const programs_t *programs)
{
	printf("%7s %8s  %s\n", "PROGRAM", "PID", "NAME");
	for_each_in(program, programs) {
		char *name;

		printf("%7zu %8d  ", (size_t)(program - programs->at) + 1, program->pid);
		name = must(malloc(ESCAPED_SIZE(strlen(program->name))));
		(void)fwrite(name, 1, escape_for_terminal(name, program->name) - name, stdout);
		free(name);
		if (program->crash)
			printf(" (%s)", program_signal_name(program->crash->signal));
		else if (program->end != UINT64_MAX)
			printf(" (until its exec)");
		putchar('\n');
	}
}

const struct program *programs_choose(const programs_t *programs, pid_t pid)
{
	const struct program *chosen = NULL;

	for_each_in(program, programs) {
		if (pid && program->pid != pid)
			continue;
		if (!chosen || (program->crash && !chosen->crash) ||
		    (!chosen->crash && program->pid == chosen->pid))
			chosen = program;
	}
	return chosen;
}
