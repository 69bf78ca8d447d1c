// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "base/error.h"
#include "base/procfs.h"
#include "keep/former_text.h"
#include "live/log_events.h"
#include "live/running.h"
#include "live/saved_code.h"

static int write_name(struct merge *merge, const struct dstrace_origin *task, uint64_t time)
{
	char name[THREAD_NAME_SIZE];
	struct dstrace_origin at;

	if (!read_thread_name(task->tid, name))
		return 0;
	at = merge_origin(merge, task, time);
	return dstrace_writer_comm(merge->writer, &at, name, false, merge->error);
}

struct listing {
	struct merge *merge;
	const struct dstrace_origin *task;
	int count;
};

static int write_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct listing *listing = argument;
	struct dstrace_origin at = merge_origin(listing->merge, listing->task, 0);

	listing->count++;
	return dstrace_writer_mmap(listing->merge->writer, &at, mapping, listing->merge->error);
}

/* Returns how many there were: a leader that has exited shows none. */
static int write_mappings(struct merge *merge, const struct dstrace_origin *task)
{
	struct listing listing = { merge, task, 0 };
	int result = visit_former_text(task->tid, write_mapping, &listing)
			     ?: visit_maps(task->tid, merge->data_maps, write_mapping, &listing);

	if (!result && merge->saves_code && !merge->source_has_all_code)
		result = code_write_fixed(merge, task);
	return result ?: listing.count;
}

static int write_process(struct merge *merge, pid_t pid, uint64_t time)
{
	id_list tids = {};
	int result = list_threads(pid, &tids) == -ENOMEM ? dstrace_no_memory(merge->error) : 0;
	int mappings = 0;

	for (size_t i = 0; i < tids.count && !result && mappings >= 0; i++) {
		struct dstrace_origin task = { .pid = pid, .tid = tids.at[i], .cpu = -1 };

		result = write_name(merge, &task, time);
		if (!result && !mappings)
			mappings = write_mappings(merge, &task);
	}
	free(tids.at);
	return mappings < 0 ? mappings : result;
}

int write_running_tasks(struct merge *merge, pid_t pid, uint64_t time)
{
	id_list pids = {};
	int result;

	if (pid != EVERY_PROCESS)
		return write_process(merge, pid, time);

	result = list_processes(&pids);
	if (result)
		result = dstrace_fail(merge->error, result, "cannot list /proc: %s",
				      strerror(-result));
	for (size_t i = 0; i < pids.count && !result; i++)
		result = write_process(merge, pids.at[i], time);
	free(pids.at);
	return result;
}
