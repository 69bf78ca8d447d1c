// SPDX-License-Identifier: GPL-2.0
/* They look like messages, but go where the rest of the report does. */
#include <sys/wait.h>

#include "print/numbers.h"
#include "show/backtrace_cause.h"
#include "verdict.h"

static void print_task(struct output *out, const char *kind, pid_t id, const char *name)
{
	output_printf(out, "dstrace: %s %d (", kind, id);
	print_name(out, name, escape_for_terminal);
	output_printf(out, ")");
}

static void print_signal(struct output *out, int signal)
{
	char name[SIGNAL_NAME_ROOM];

	output_printf(out, " was killed by %s", cause_signal_name(name, signal));
}

static void print_status(struct output *out, int status)
{
	if (WIFSIGNALED(status))
		print_signal(out, WTERMSIG(status));
	else
		output_printf(out, " exited with status %d", WEXITSTATUS(status));
}

void verdict_print_ending(struct show *show, const struct ending *ending, const struct place *last)
{
	struct output *out = &show->printer.out;

	print_task(out, "thread", ending->thread->tid, ending->thread->name);
	if (ending->kind == ENDING_PANIC)
		output_printf(out, " panicked");
	else if (ending->kind == ENDING_STOP)
		output_printf(out, " reached a stop");
	else if (ending->kind == ENDING_HANDLED_FAULT)
		output_printf(out, " ended in its handler of SIG%s", sigabbrev_np(ending->signal));
	else
		print_signal(out, ending->signal);
	if (last && last->file) {
		output_printf(out, "; its last line was ");
		print_name(out, basename(last->file), escape_for_terminal);
		output_printf(out, ":%u", last->line);
	}
	output_printf(out, "\n");
}

void verdict_print_likewise(struct show *show, const struct ending *ending)
{
	struct output *out = &show->printer.out;

	if (ending)
		output_printf(out, "dstrace: likewise thread%s", ending->likewise ? "s" : "");
	for (; ending; ending = ending->likewise)
		output_printf(out, " %d%s", ending->thread->tid, ending->likewise ? "," : "\n");
}

void verdict_print_failures(struct show *show, const struct endings *endings, size_t lines)
{
	size_t first = endings->failure_count > lines ? endings->failure_count - lines + 1 : 0;
	struct output *out = &show->printer.out;

	if (first)
		output_printf(out, "dstrace: %zu more processes failed before these:\n", first);
	for (size_t i = first; i < endings->failure_count; i++) {
		const struct exit *failure = &endings->failures[i];

		print_task(out, "process", failure->thread->pid, failure->thread->name);
		print_status(out, failure->status);
		output_printf(out, "\n");
	}
}

void verdict_print_command(struct show *show, const struct endings *endings)
{
	size_t threads = dstrace_trace_info(show->trace)->threads, processes = 0;
	struct output *out = &show->printer.out;
	char count[COUNT_ROOM];

	for (size_t i = 0; i < threads; i++)
		processes += dstrace_trace_thread(show->trace, i)->tid ==
			     dstrace_trace_thread(show->trace, i)->pid;
	print_task(out, "process", endings->command->pid, endings->command->name);
	if (!endings->has_status) {
		output_printf(out,
			      " was last seen here; the recording does not say how it ended\n");
		return;
	}
	print_status(out, endings->status);
	if (threads > 1) {
		output_printf(out, "; %s threads ran", format_count(count, threads));
		if (processes > 1)
			output_printf(out, " in %s processes", format_count(count, processes));
	}
	output_printf(out, "%s\n",
		      endings->status || endings->count ? ""
							: "; --last N prints the last branches");
}
