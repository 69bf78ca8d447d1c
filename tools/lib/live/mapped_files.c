// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <unistd.h>

#include "base/clock.h"
#include "live/mapped_files.h"
#include "perf_write/writer.h"

static struct keeper_thread *keeper_of(const struct dstrace_recorder *recorder)
{
	const struct dstrace_writer *writer = recorder->merge.writer;

	return recorder->keeps_files && writer ? writer->files.keeper : NULL;
}

void files_ask(struct dstrace_recorder *recorder)
{
	recorder->keeps_files = true;
	if (recorder->source.ops->next_file)
		recorder->settings.flags |= DSTRACE_F_FILES;
}

struct early_reading {
	struct keeper_thread *keeper;
	struct dstrace_origin at;
};

static int read_mapped_file(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct early_reading *reading = argument;

	keeper_thread_notice(reading->keeper, &reading->at, mapping);
	return 0;
}

static void read_process(struct keeper_thread *keeper, pid_t pid)
{
	struct dstrace_origin at = { sizeof(at), pid, pid, -1, clock_in_ns(CLOCK_MONOTONIC) };

	visit_mappings(pid, read_mapped_file, &(struct early_reading){ keeper, at });
}

void files_read_early(struct dstrace_writer *writer, pid_t pid)
{
	struct keeper_thread *keeper = writer->files.keeper;
	id_list pids = { 0 };

	if (keeper && pid != -1)
		read_process(keeper, pid);
	else if (keeper)
		list_processes(&pids);
	for (size_t i = 0; i < pids.count; i++)
		read_process(keeper, pids.at[i]);
	free(pids.at);
	if (keeper)
		keeper_thread_wait(keeper, false, NULL);
}

static void take_handed(const struct source *source, struct keeper_thread *keeper)
{
	struct dstrace_ioc_file file = { .size = sizeof(file) };

	while (source->ops->next_file && source->ops->next_file(source, &file)) {
		if (file.time || file.dropped_time)
			keeper_thread_take(keeper, &file);
		if (!file.time)
			break;
	}
}

void files_collect(struct dstrace_recorder *recorder)
{
	struct keeper_thread *keeper = keeper_of(recorder);
	struct dstrace_writer *writer = recorder->merge.writer;

	if (!keeper)
		return;
	if (!recorder->options.last)
		saved_files_put_news(&writer->files, &writer->sink);
	keeper_thread_poll(keeper, false);
	take_handed(&recorder->source, keeper);
}

void files_notice(struct dstrace_recorder *recorder, const char *log, size_t size)
{
	struct keeper_thread *keeper = keeper_of(recorder);

	if (!keeper || !size)
		return;
	keeper_thread_expect_notices(keeper);
	/* A file is handed over before its mapping is logged, but perhaps since we last asked. */
	take_handed(&recorder->source, keeper);
	for (size_t at = 0; at < size; at += log_record(log, at)->size) {
		const struct dstrace_log_header *record = log_record(log, at);
		struct dstrace_origin origin = { sizeof(origin), record->pid, record->tid, -1,
						 record->time };
		struct dstrace_writer_mapping mapping;

		if (record->type != DSTRACE_LOG_MAP)
			continue;
		mapping = logged_mapping((const void *)record);
		keeper_thread_notice(keeper, &origin, &mapping);
	}
}
