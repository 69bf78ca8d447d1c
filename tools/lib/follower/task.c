// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <unistd.h>

#include "follower/task.h"

struct follower follower;

void *need(void *memory)
{
	if (!memory)
		_exit(EXIT_FAILURE);
	return memory;
}

struct task *task_find(pid_t tid)
{
	for (size_t i = follower.tasks.count; i--;) {
		if (follower.tasks.at[i]->tid == tid)
			return follower.tasks.at[i];
	}
	return NULL;
}

struct task *task_get(pid_t tid)
{
	struct task *task = task_find(tid);

	if (task)
		return task;
	task = need(calloc(1, sizeof(*task)));
	task->tid = tid;
	must_add(&follower.tasks, task);
	return task;
}

void task_remove(struct task *task)
{
	for (size_t i = 0; i < follower.tasks.count; i++) {
		if (follower.tasks.at[i] == task)
			follower.tasks.at[i] = follower.tasks.at[--follower.tasks.count];
	}
	if (task->events.hardware_count)
		events_close(&task->events);
	process_put(task->process);
	free(task);
}
