// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/procfs.h"
#include "follower/follower.h"
#include "follower/report.h"

static FILE *recorder;
static struct dstrace_ioc_next next;

void report_open(int pipe)
{
	recorder = need(fdopen(pipe, "w"));
}

bool report_flush(void)
{
	return !fflush(recorder) && !ferror(recorder);
}

static void send(enum message_kind kind, uint32_t id, const void *body, size_t size)
{
	struct message message = { kind, id, size };

	if (fwrite(&message, sizeof(message), 1, recorder))
		(void)fwrite(body, size, 1, recorder);
}

void report_record(const struct task *task, struct dstrace_log_header *header)
{
	static uint64_t last;

	header->cpu = task->cpu;
	header->pid = task->process->pid;
	header->tid = task->former_tid ?: task->tid;
	/* The recorder orders the logs of different tasks by time alone. */
	header->time = last = MAX(last + 1, follower.time);
	send(MESSAGE_LOG, task->id, header, header->size);
}

void report_begin(struct task *task)
{
	struct dstrace_log_begin begin = { .header = LOG_HEADER(DSTRACE_LOG_BEGIN, begin) };
	char name[THREAD_NAME_SIZE];

	task->id = ++next.id;
	next.unit = follower.request.unit;
	next.tid = task->tid;
	next.cpu = -1;
	next.data_size = follower.request.data_size;
	next.log_size = follower.request.log_size;
	send(MESSAGE_NEXT, task->id, &next, sizeof(next));

	read_thread_name(task->tid, name);
	memcpy(begin.name, name, strnlen(name, sizeof(begin.name)));
	report_record(task, &begin.header);
}

void report_missed(const char *why)
{
	next.missed++;
	snprintf(next.missed_reason, sizeof(next.missed_reason), "%s", why);
	send(MESSAGE_NEXT, 0, &next, sizeof(next));
}

void report_data(struct task *task, const void *data, size_t size)
{
	struct dstrace_log_header mark = LOG_HEADER(DSTRACE_LOG_MARK, mark);

	if (!size)
		return;
	task->last_gap = 0;
	send(MESSAGE_DATA, task->id, data, size);
	report_record(task, &mark);
}

void report_reason(const struct task *task, enum dstrace_log_type type, uint32_t reason,
		   uint64_t value)
{
	struct dstrace_log_reason record = { LOG_HEADER(type, record), .reason = reason,
					     .value = value };

	report_record(task, &record.header);
}

void report_gap(struct task *task, uint32_t reason, uint64_t lost)
{
	if (lost || task->last_gap != reason + 1)
		report_reason(task, DSTRACE_LOG_GAP, reason, lost);
	task->last_gap = reason + 1;
}

void report_name(const struct task *task, enum dstrace_log_type type, pid_t tid, const char *name)
{
	struct dstrace_log_name record = { LOG_HEADER(type, record), .tid = tid };

	memcpy(record.name, name, strnlen(name, sizeof(record.name)));
	report_record(task, &record.header);
}

void report_mapping(const struct task *task, const struct dstrace_writer_mapping *mapping)
{
	union map_record record;

	make_map_record(&record, mapping);
	report_record(task, &record.map.header);
}

void report_page(const struct task *task, uint64_t address, const char page[CODE_PAGE_SIZE])
{
	struct code_record record = { LOG_HEADER(LOG_CODE, record), .address = address };

	memcpy(record.bytes, page, sizeof(record.bytes));
	report_record(task, &record.header);
}

void report_change(const struct task *task, enum dstrace_code_kind kind, uint64_t address,
		   const char *page)
{
	struct code_record record = {
		.header = { .type = LOG_CODE_CHANGE, .size = code_change_size(kind) },
		.address = address,
		.length = CODE_PAGE_SIZE,
		.kind = kind,
	};

	if (page)
		memcpy(record.bytes, page, sizeof(record.bytes));
	report_record(task, &record.header);
}
