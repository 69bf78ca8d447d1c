// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/procfs.h"
#include "live/log_events.h"
#include "live/saved_code.h"

static void forget_written(struct saved_code *code)
{
	if (code->feed.log_size)
		memmove(code->records.at, code->feed.log, code->feed.log_size);
	code->records.count = code->feed.log_size / sizeof(struct code_record);
}

int code_collect(struct saved_code *code, const struct source *source, struct dstrace_error *error)
{
	struct code_record record = { .header = { LOG_CODE, sizeof(record), .cpu = -1 } };
	struct dstrace_ioc_code request = { sizeof(request), .page = (uintptr_t)record.bytes };
	int result = 0;

	forget_written(code);
	while (!result && source->ops->next_code && source->ops->next_code(source, &request)) {
		record.header.pid = request.pid;
		record.header.tid = request.tid;
		record.header.time = request.time;
		record.address = request.address;
		code->newest = MAX(code->newest, request.time);
		if (!array_add(&code->records, record))
			result = dstrace_no_memory(error);
	}
	/* Like the log of a CPU, this feed has records of many tasks. */
	code->feed = (struct feed){
		.log = (const char *)code->records.at,
		.log_size = code->records.count * sizeof(record),
		.log_only = true,
	};
	return result;
}

struct page_writer {
	struct merge *merge;
	const struct dstrace_origin *task;
	bool writable;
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

	if (!mapping_is_fileless(mapping) || mapping_is_writable(mapping) != copy->writable)
		return 0;
	return visit_pages(copy->task->tid, mapping, copy_page, copy);
}

/* A process that has gone, or is not ours to read, gives the decoder a gap. */
int code_write_live(struct merge *merge, const struct dstrace_origin *task, bool writable)
{
	return visit_mappings(task->tid, copy_mapping,
			      &(struct page_writer){ merge, task, writable });
}
