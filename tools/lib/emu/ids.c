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

struct wanted {
	struct pool *pool;
	pid_t id;
	size_t level;
	bool deeper;  /* @id is the innermost, beyond @level */
	pid_t parent; /* or 0 for any */
};

static bool has_tracer(struct pool *pool, pid_t pid)
{
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		if (tracer_is_live(pool_tracer(pool, i)) && pool_tracer(pool, i)->pid == pid)
			return true;
	}
	return false;
}

static bool is_wanted(const struct task_ids *ids, const struct wanted *wanted)
{
	if (ids->levels <= wanted->level || (wanted->parent && ids->parent != wanted->parent))
		return false;
	if (!wanted->deeper)
		return ids->at_level[wanted->level] == wanted->id;
	/* Earlier children may have the same id, each in a namespace of its own. */
	return ids->levels > wanted->level + 1 && ids->at_level[ids->levels - 1] == wanted->id &&
	       !has_tracer(wanted->pool, ids->at_level[0]) && !process_has_died(ids->at_level[0]);
}

/* Returns 0 if @list has no such task. */
static pid_t search(const char *list, const struct wanted *wanted)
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
		if (is_wanted(&ids, wanted))
			found = ids.at_level[0];
	}
	if (tasks)
		closedir(tasks);
	return found;
}

static pid_t look_up(struct pool *pool, const struct emu_tracer *asker, pid_t id)
{
	struct wanted wanted = { pool, id, .deeper = asker->asks_from_deeper };
	char folder[64];
	size_t levels;
	pid_t thread;

	(void)snprintf(folder, sizeof(folder), "/proc/%d", asker->tid);
	levels = read_ids(folder).levels;
	if (!levels)
		return -1;
	wanted.level = levels - 1;
	(void)snprintf(folder, sizeof(folder), "/proc/%d/task", asker->pid);
	thread = search(folder, &wanted);
	wanted.parent = asker->pid;
	return thread ?: search("/proc", &wanted) ?: -1;
}

void ids_answer(struct pool *pool, struct emu_tracer *tracer)
{
	pid_t id = shared_load(&tracer->question);

	if (!id)
		return;
	tracer->answer = look_up(pool, tracer, id);
	shared_store(&tracer->question, 0);
	shared_wake(&tracer->question);
}
