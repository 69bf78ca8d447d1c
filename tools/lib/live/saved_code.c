// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/procfs.h"
#include "live/log_events.h"
#include "live/saved_code.h"

static void forget_written(struct saved_code *code)
{
	if (code->feed.log_size)
		memmove(code->records.at, code->feed.log, code->feed.log_size);
	code->feed.log = code->records.at;
}

/* The feed must start with the array. Like the log of a CPU, it has records of many tasks. */
static bool append(struct saved_code *code, const struct dstrace_log_header *record)
{
	size_t size = code->feed.log_size + record->size;

	if (size > code->records.room) {
		char *records = realloc(code->records.at, 2 * size);

		if (!records)
			return false;
		code->records.at = records;
		code->records.room = 2 * size;
	}
	memcpy(code->records.at + code->feed.log_size, record, record->size);
	code->feed = (struct feed){ .log = code->records.at, .log_size = size, .log_only = true };
	return true;
}

int code_collect(struct saved_code *code, const struct source *source, struct dstrace_error *error)
{
	struct code_record record;
	struct dstrace_ioc_code request = { sizeof(request), .page = (uintptr_t)record.bytes };

	forget_written(code);
	while (source->ops->next_code && source->ops->next_code(source, &request)) {
		record.header = (struct dstrace_log_header){
			.type = LOG_CODE_CHANGE,
			.size = code_change_size(request.kind),
			.cpu = -1,
			.pid = request.pid,
			.tid = request.tid,
			.time = request.time,
		};
		record.address = request.address;
		record.length = request.length;
		record.kind = request.kind;
		code->newest = MAX(code->newest, request.time);
		if (!append(code, &record.header))
			return dstrace_no_memory(error);
	}
	return 0;
}

struct relisting {
	struct saved_code *code;
	pid_t pid;
	uint64_t time;
};

static int log_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	const struct relisting *relisting = argument;
	union map_record record;

	make_map_record(&record, mapping);
	record.map.header.cpu = -1;
	record.map.header.pid = record.map.header.tid = relisting->pid;
	record.map.header.time = relisting->time;
	return append(relisting->code, &record.map.header) ? 0 : -ENOMEM;
}

static int relist_process(struct saved_code *code, pid_t pid)
{
	return visit_mappings(pid, log_mapping,
			      &(struct relisting){ code, pid, clock_in_ns(CLOCK_MONOTONIC) });
}

int code_relist(struct saved_code *code, pid_t pid, struct dstrace_error *error)
{
	id_list pids = { 0 };
	int result;

	forget_written(code);
	result = pid == -1 ? list_processes(&pids) : relist_process(code, pid);
	for (size_t i = 0; i < pids.count && !result; i++)
		result = relist_process(code, pids.at[i]);
	free(pids.at);
	return result == -ENOMEM ? dstrace_no_memory(error) : 0;
}

struct page_writer {
	struct merge *merge;
	const struct dstrace_origin *task;
};

static int copy_page(uint64_t address, const char page[CODE_PAGE_SIZE], void *argument)
{
	struct page_writer *copy = argument;
	struct dstrace_origin origin = merge_origin(copy->merge, copy->task, 0);

	return dstrace_writer_code(copy->merge->writer, &origin, address, page, CODE_PAGE_SIZE,
				   copy->merge->error);
}

static int copy_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct page_writer *copy = argument;

	if (!mapping_is_fileless(mapping) || mapping_is_writable(mapping))
		return 0;
	return visit_pages(copy->task->tid, mapping, copy_page, copy);
}

/* A process that has gone, or is not ours to read, gives the decoder a gap. */
int code_write_fixed(struct merge *merge, const struct dstrace_origin *task)
{
	return visit_mappings(task->tid, copy_mapping, &(struct page_writer){ merge, task });
}
