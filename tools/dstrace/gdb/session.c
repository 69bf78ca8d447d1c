// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "common/cli.h"
#include "common/input.h"
#include "session.h"

/* Branches that are read before the first prompt, of all threads and of each. */
#define TAILS	      (1 << 19)
#define SHORTEST_TAIL 64
/* Above every id of the kernel. */
#define SPARE_IDS (1 << 23)

struct thread *session_thread(const struct session *session, long id)
{
	for_each_in(thread, &session->threads) {
		if ((*thread)->id == id)
			return *thread;
	}
	return NULL;
}

static void add_thread(struct session *session, const struct dstrace_thread *recorded,
		       uint64_t tail)
{
	const struct dstrace_moment *crash = session->program->crash;
	struct thread *thread = must(calloc(1, sizeof(*thread)));

	thread->runs = &session->runs;
	thread->recorded = recorded;
	thread->id = recorded->tid > 0 && !session_thread(session, recorded->tid)
			     ? recorded->tid
			     : SPARE_IDS + (int)recorded->index;
	if (!thread_open(thread, session->symbols, tail)) {
		thread_close(thread);
		free(thread);
		return;
	}
	list_add(&session->threads, thread);
	session->has_data |= thread->moment != NULL;
	if (!session->first || (crash && crash->thread == recorded))
		session->first = thread;
}

static void add_threads(struct session *session)
{
	const struct program *program = session->program;
	const struct dstrace_thread *thread;
	size_t count = 0;

	for (size_t i = 0; (thread = dstrace_trace_thread(program->trace, i)); i++)
		count += thread->pid == program->pid;
	for (size_t i = 0; count && (thread = dstrace_trace_thread(program->trace, i)); i++) {
		if (thread->pid == program->pid)
			add_thread(session, thread, MAX(TAILS / count, SHORTEST_TAIL));
	}
}

static bool add_core(struct session *session, const char *path)
{
	const struct program *program = session->program;
	struct core *core = &session->core;

	if (!core_open(core, path))
		return false;
	if (program->end != UINT64_MAX || core->is_32_bit != session->modules.is_32_bit ||
	    !core->threads.count || !session_thread(session, core->threads.at->tid)) {
		cli_message(
			"%s is not of the program that was recorded as process %d. Name the core file of the same run, or choose another program with --program.",
			path, program->pid);
		return false;
	}
	session->has_data = true;
	return true;
}

bool session_open(struct session *session, const struct program *program, const char *core)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;

	session->program = program;
	if (input_open_symbols(program->trace, &session->symbols, &error)) {
		cli_message("%s", error.message);
		return false;
	}
	modules_gather(&session->modules, program);
	session->runs.modules = &session->modules;
	add_threads(session);
	if (!session->first) {
		cli_message(
			"the recording has no branches of that program of process %d; --list shows the others",
			program->pid);
		return false;
	}
	return !core || add_core(session, core);
}

void session_close(struct session *session)
{
	for_each_in(thread, &session->threads)
		thread_close(*thread);
	dstrace_symbols_close(session->symbols);
}
