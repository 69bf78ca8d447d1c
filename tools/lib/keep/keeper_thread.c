// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <unistd.h>

#include "keep/keeper_thread.h"
#include "keep/worker.h"

#define PATIENCE_MS 500

/* Behind so many jobs, a handed file is closed, lest the descriptors run out. */
#define MOST_BEFORE_FILE 128

struct keeper_thread {
	struct worker worker;
	uint64_t tickets;
	bool is_behind; /* an answer is late, so the next will be too */
	bool expects_notices;

	/* These are the jobs'. */
	struct keeper *keeper;
	ARRAY(struct late_identity) answers;
};

struct request {
	struct job job;
	struct keeper_thread *thread;
	struct dstrace_ioc_file file;
	uint64_t ticket;
	bool all;
	struct dstrace_origin at;
	struct dstrace_writer_mapping mapping;
	char path[];
};

struct keeper_thread *keeper_thread_open(void)
{
	struct keeper_thread *thread = calloc(1, sizeof(*thread));

	if (!thread)
		return NULL;
	worker_init(&thread->worker);
	thread->keeper = keeper_open();
	if (thread->keeper)
		return thread;
	free(thread);
	return NULL;
}

void keeper_thread_close(struct keeper_thread *thread)
{
	if (!thread)
		return;
	worker_end(&thread->worker);
	keeper_close(thread->keeper);
	free(thread->answers.at);
	free(thread);
}

/* False if there is no memory. */
static bool submit(struct keeper_thread *thread, void (*run)(struct job *job),
		   const struct request *given)
{
	const char *path = given->mapping.path ?: "";
	struct request *request = malloc(sizeof(*request) + strlen(path) + 1);

	if (!request)
		return false;
	*request = *given;
	request->job.run = run;
	request->thread = thread;
	request->mapping.path = memcpy(request->path, path, strlen(path) + 1);
	worker_add(&thread->worker, &request->job);
	return true;
}

static bool is_idle(struct keeper_thread *thread)
{
	return worker_wait(&thread->worker, 0, 0);
}

static void run_take(struct job *job)
{
	const struct request *request = (const struct request *)job;

	keeper_take(request->thread->keeper, &request->file);
}

void keeper_thread_take(struct keeper_thread *thread, const struct dstrace_ioc_file *file)
{
	struct request request = { .file = *file };

	if (!worker_wait(&thread->worker, MOST_BEFORE_FILE, thread->is_behind ? 0 : PATIENCE_MS)) {
		thread->is_behind = true;
		handed_file_close(&request.file);
	}
	if (!submit(thread, run_take, &request))
		handed_file_close(&request.file);
}

static void run_notice(struct job *job)
{
	const struct request *request = (const struct request *)job;

	keeper_notice(request->thread->keeper, &request->at, &request->mapping);
}

void keeper_thread_notice(struct keeper_thread *thread, const struct dstrace_origin *at,
			  const struct dstrace_writer_mapping *mapping)
{
	submit(thread, run_notice, &(struct request){ .at = *at, .mapping = *mapping });
}

static void run_expect_notices(struct job *job)
{
	keeper_expect_notices(((const struct request *)job)->thread->keeper);
}

void keeper_thread_expect_notices(struct keeper_thread *thread)
{
	if (!thread->expects_notices)
		thread->expects_notices =
			submit(thread, run_expect_notices, &(struct request){ 0 });
}

static void run_identify(struct job *job)
{
	const struct request *request = (const struct request *)job;
	struct keeper_thread *thread = request->thread;
	struct late_identity answer = {
		request->ticket, keeper_identify(thread->keeper, &request->at, &request->mapping)
	};

	(void)array_add(&thread->answers, answer);
}

uint64_t keeper_thread_identify(struct keeper_thread *thread, const struct dstrace_origin *at,
				const struct dstrace_writer_mapping *mapping,
				struct identity *identity)
{
	uint64_t ticket = ++thread->tickets;
	size_t *count = &thread->answers.count;

	*identity = (struct identity){ .verdict = FILE_UNREADABLE };
	if (!mapping_has_file(mapping)) {
		if (!thread->expects_notices)
			keeper_thread_notice(thread, at, mapping);
		return 0;
	}
	thread->is_behind = thread->is_behind && !is_idle(thread);
	submit(thread, run_identify,
	       &(struct request){ .ticket = ticket, .at = *at, .mapping = *mapping });
	thread->is_behind = !worker_wait(&thread->worker, 0, thread->is_behind ? 0 : PATIENCE_MS);
	if (thread->is_behind)
		return ticket;
	if (*count && thread->answers.at[*count - 1].ticket == ticket)
		*identity = thread->answers.at[--*count].identity;
	return 0;
}

static void run_poll(struct job *job)
{
	const struct request *request = (const struct request *)job;

	jit_watch_poll(keeper_jits(request->thread->keeper), request->all);
}

void keeper_thread_poll(struct keeper_thread *thread, bool all)
{
	if (!worker_wait(&thread->worker, 0, all ? -1 : 0))
		return;
	thread->is_behind = false;
	if (keeper_jits(thread->keeper)->watched.count)
		submit(thread, run_poll, &(struct request){ .all = all });
	if (all)
		worker_wait(&thread->worker, 0, -1);
}

bool keeper_thread_next_late(struct keeper_thread *thread, struct late_identity *late)
{
	if (!is_idle(thread) || !thread->answers.count)
		return false;
	*late = thread->answers.at[--thread->answers.count];
	return true;
}

bool keeper_thread_next_names(struct keeper_thread *thread, struct jit_names *names)
{
	struct jit_watch *jits = keeper_jits(thread->keeper);

	if (!is_idle(thread) || !jits->ended.count)
		return false;
	*names = jits->ended.at[--jits->ended.count];
	return true;
}

int keeper_thread_wait(struct keeper_thread *thread, bool copies, struct dstrace_error *error)
{
	worker_wait(&thread->worker, 0, -1);
	return copies ? keeper_wait(thread->keeper, error) : 0;
}
