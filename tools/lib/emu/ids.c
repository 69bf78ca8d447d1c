// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emu/ids.h"

/* The kernel nests PID namespaces 32 deep. */
#define MOST_LEVELS 33

struct task_ids {
	pid_t parent;
	size_t levels; /* 0 if the task has gone */
	pid_t at_level[MOST_LEVELS];
};

static struct task_ids read_ids(const char *folder)
{
	struct task_ids ids = {};
	char path[PATH_MAX], *line = NULL, *text;
	size_t room = 0;
	FILE *status;

	(void)snprintf(path, sizeof(path), "%s/status", folder);
	status = fopen(path, "re");
	if (!status)
		return ids;
	while (!ids.levels && getline(&line, &room, status) > 0) {
		text = strchrnul(line, '\t');
		if (!strncmp(line, "PPid:", strlen("PPid:")))
			ids.parent = strtol(text, NULL, 10);
		if (strncmp(line, "NSpid:", strlen("NSpid:")) != 0)
			continue;
		while (*text == '\t' && ids.levels < MOST_LEVELS)
			ids.at_level[ids.levels++] = strtol(text, &text, 10);
	}
	free(line);
	(void)fclose(status);
	return ids;
}

pid_t ids_innermost(const char *folder)
{
	struct task_ids ids = read_ids(folder);

	return ids.levels ? ids.at_level[ids.levels - 1] : -1;
}

/* The task in @list that has @id at @level, and @parent unless that is 0. Or 0. */
static pid_t search(const char *list, size_t level, pid_t id, pid_t parent)
{
	DIR *tasks = opendir(list);
	const struct dirent *entry;
	pid_t found = 0;

	while (tasks && !found && (entry = readdir(tasks))) {
		char folder[PATH_MAX];
		struct task_ids ids;

		if (strtol(entry->d_name, NULL, 10) <= 0)
			continue;
		(void)snprintf(folder, sizeof(folder), "%s/%s", list, entry->d_name);
		ids = read_ids(folder);
		if (ids.levels > level && ids.at_level[level] == id &&
		    (!parent || ids.parent == parent))
			found = ids.at_level[0];
	}
	if (tasks)
		closedir(tasks);
	return found;
}

static pid_t look_up(const struct emu_tracer *asker, pid_t id)
{
	char folder[64];
	size_t levels;

	(void)snprintf(folder, sizeof(folder), "/proc/%d", asker->tid);
	levels = read_ids(folder).levels;
	if (!levels)
		return -1;
	(void)snprintf(folder, sizeof(folder), "/proc/%d/task", asker->pid);
	return search(folder, levels - 1, id, 0) ?: search("/proc", levels - 1, id, asker->pid) ?: -1;
}

void ids_answer(struct pool *pool)
{
	if (!__atomic_exchange_n(&pool->has_questions, false, __ATOMIC_SEQ_CST))
		return;
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);
		pid_t id = shared_load(&tracer->question);

		if (!id)
			continue;
		tracer->answer = look_up(tracer, id);
		shared_store(&tracer->question, 0);
		shared_wake(&tracer->question);
	}
}

pid_t ids_translate(struct pool *pool, struct emu_tracer *tracer, pid_t id)
{
	if (!tracer->nested)
		return id;
	tracer->answer = -1;
	shared_store(&tracer->question, id);
	shared_store(&pool->has_questions, true);
	pool_call_recorder(pool);
	while (shared_load(&tracer->question) && pool_is_read(pool))
		shared_wait(&tracer->question, id, LIVENESS_PERIOD_US);
	return tracer->answer;
}
