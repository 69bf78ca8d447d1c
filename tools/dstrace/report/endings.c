// SPDX-License-Identifier: GPL-2.0
/* Reads only moments, so that no thread is decoded to learn that it ended well. */
#include <stdlib.h>
#include <sys/wait.h>

#include "common/array.h"
#include "endings.h"

#define RUST_PANIC_STATUS 101

/* A thread has one ending. Its last fault stands for the others, and any later end for that. */
static void add(struct endings *endings, struct ending ending)
{
	size_t index = 0;
	struct ending *at;

	if (!ending.thread)
		return;
	while (index < endings->count && endings->at[index].thread != ending.thread)
		index++;
	if (index < endings->count && endings->at[index].kind != ENDING_HANDLED_FAULT)
		return;
	at = array_grow(endings->at, &endings->room, index, sizeof(*at));
	endings->no_memory |= !at;
	if (!at)
		return;
	endings->at = at;
	at[index] = ending;
	endings->count += index == endings->count;
}

static void add_failure(struct endings *endings, struct exit failure)
{
	struct exit *at = array_grow(endings->failures, &endings->failure_room,
				     endings->failure_count, sizeof(*at));

	endings->no_memory |= !at;
	if (!at)
		return;
	endings->failures = at;
	at[endings->failure_count++] = failure;
}

static void take_exit(struct endings *endings, const struct dstrace_trace *trace, struct exit exit)
{
	const struct dstrace_thread *thread;

	if (exit.thread->pid == endings->command->pid) {
		endings->has_status = true;
		endings->status = exit.status;
		endings->was_interrupted &= !WIFEXITED(exit.status);
	} else if (exit.status) {
		add_failure(endings, exit);
	}
	if (!WIFEXITED(exit.status) || WEXITSTATUS(exit.status) != RUST_PANIC_STATUS)
		return;
	/* The main thread comes last, since it often panics only because another one has. */
	for (size_t i = dstrace_trace_info(trace)->threads; i--;) {
		thread = dstrace_trace_thread(trace, i);
		if (thread->pid == exit.thread->pid)
			add(endings, (struct ending){ .kind = ENDING_PANIC, .thread = thread });
	}
}

static void take_moment(struct endings *endings, const struct dstrace_trace *trace,
			const struct dstrace_moment *moment)
{
	struct ending ending = { .thread = moment->thread, .signal = moment->signal };

	switch (moment->kind) {
	case DSTRACE_MOMENT_FAULT:
		ending.kind = ENDING_HANDLED_FAULT;
		break;
	case DSTRACE_MOMENT_FATAL:
		ending.kind = ENDING_CRASH;
		if (moment->register_mask & 1U << DSTRACE_REG_IP)
			ending.ip = moment->registers[DSTRACE_REG_IP];
		break;
	case DSTRACE_MOMENT_STOP:
		ending.kind = ENDING_STOP;
		break;
	case DSTRACE_MOMENT_EXIT:
		take_exit(endings, trace, (struct exit){ moment->thread, moment->status });
		return;
	default:
		endings->was_interrupted |= moment->kind == DSTRACE_MOMENT_LOOK;
		return;
	}
	add(endings, ending);
}

static const struct dstrace_thread *find_thread(const struct dstrace_trace *trace, pid_t tid)
{
	for (size_t i = dstrace_trace_info(trace)->threads; tid && i--;) {
		if (dstrace_trace_thread(trace, i)->tid == tid)
			return dstrace_trace_thread(trace, i);
	}
	return NULL;
}

static void take_witness(struct endings *endings, const struct dstrace_trace *trace,
			 const struct witness *witness)
{
	const struct dstrace_recorder_status *seen = witness->recorder;

	add(endings, (struct ending){ .kind = ENDING_STOP,
				      .thread = find_thread(trace, seen->stopped_tid) });
	if (!seen->stopped_tid)
		add(endings, (struct ending){ ENDING_CRASH, find_thread(trace, seen->fatal_tid),
					      seen->fatal_signal, seen->fatal_ip, NULL });
	if (witness->pid)
		take_exit(endings, trace, (struct exit){ endings->command, witness->status });
}

void endings_find(struct endings *endings, const struct dstrace_trace *trace,
		  const struct witness *witness)
{
	const struct dstrace_moment *moment;

	*endings = (struct endings){
		.command = find_thread(trace, witness ? witness->pid : 0)
				   ?: dstrace_trace_thread(trace, 0),
	};
	if (!endings->command)
		return;
	for (size_t i = 0; (moment = dstrace_trace_moment(trace, i)); i++)
		take_moment(endings, trace, moment);
	if (witness)
		take_witness(endings, trace, witness);
}

void endings_free(struct endings *endings)
{
	free(endings->at);
	free(endings->failures);
}
