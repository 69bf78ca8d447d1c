// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Code that no file holds, such as a JIT's, without which Processor Trace cannot be decoded. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "live/code.h"
#include "live/recorder.h"

/* Of one mapping, as in the module. JITs reserve much and fill it from the start. */
#define MAX_SCAN (256 << 20)

static void forget_written(struct saved_code *code)
{
	if (code->feed.log_size)
		memmove(code->records.at, code->feed.log, code->feed.log_size);
	code->records.count = code->feed.log_size / sizeof(struct code_record);
}

int code_collect(struct saved_code *code, int device, struct dstrace_error *error)
{
	struct code_record record = { .header = { LOG_CODE, sizeof(record), .cpu = -1 } };
	struct dstrace_ioc_code request = { sizeof(request), .page = (uintptr_t)record.bytes };
	int result = 0;

	forget_written(code);
	while (!result && !ioctl(device, DSTRACE_IOC_CODE, &request) && request.address) {
		record.header.pid = request.pid;
		record.header.tid = request.tid;
		record.header.time = request.time;
		record.address = request.address;
		code->newest = MAX(code->newest, request.time);
		if (!array_add(&code->records, record))
			result = dstrace_no_memory(error);
	}
	/* Like a CPU's log, it speaks of any task. */
	code->feed = (struct feed){
		.log = (const char *)code->records.at,
		.log_size = code->records.count * sizeof(record),
		.log_only = true,
	};
	return result;
}

struct copy {
	struct merge *merge;
	const struct dstrace_origin *task;
	bool writable;
	int memory;
};

static int copy_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	static const char zeros[CODE_PAGE_SIZE];
	struct copy *copy = argument;
	bool writable = (mapping->prot & PROT_WRITE) || (mapping->flags & MAP_SHARED);
	bool fileless = !mapping->inode ? strcmp(mapping->path, "[vdso]") != 0
					: !strncmp(mapping->path, "/memfd:", strlen("/memfd:"));
	char page[CODE_PAGE_SIZE];
	int result = 0;

	if (!fileless || writable != copy->writable)
		return 0;
	for (uint64_t at = 0; !result && at < MIN(mapping->length, MAX_SCAN); at += sizeof(page)) {
		struct dstrace_origin origin;

		if (pread(copy->memory, page, sizeof(page), mapping->start + at) != sizeof(page) ||
		    !memcmp(page, zeros, sizeof(page)))
			continue;
		origin = merge_origin(copy->merge, copy->task, 0);
		result = dstrace_writer_code(copy->merge->writer, &origin, mapping->start + at,
					     page, sizeof(page), copy->merge->error);
	}
	return result;
}

/* A process that has gone, or is not ours to read, gives the decoder a gap. */
int code_write_live(struct merge *merge, const struct dstrace_origin *task, bool writable)
{
	struct copy copy = { merge, task, writable, -1 };
	char path[64];
	int result;

	snprintf(path, sizeof(path), "/proc/%d/mem", task->tid);
	copy.memory = open(path, O_RDONLY | O_CLOEXEC);
	if (copy.memory < 0)
		return 0;
	result = visit_mappings(task->tid, copy_mapping, &copy);
	close(copy.memory);
	return result;
}
