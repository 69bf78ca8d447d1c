// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "ptrace/history.h"
#include "source/device_source.h"

#define PAGE	    4096ULL
#define RECORD_SIZE sizeof(struct dstrace_bts_record)

/* For the branches between a full buffer and its signal. */
#define SIGNAL_SLACK 16384

/* For mappings, which share the log with the switches. */
#define LOG_SLACK 32768

/* What a stop for the signal may add. With no more slots, to signal again would gain nothing. */
#define SWITCHES_PER_SIGNAL 8

static bool wraps(const struct history *history)
{
	return !(history->config.flags & PTRACE_BTS_O_SIGNAL);
}

static int make_request(const struct history *history, pid_t tid,
			struct dstrace_ioc_attach *request)
{
	uint32_t flags = history->config.flags;
	uint64_t full = history->capacity * (uint64_t)RECORD_SIZE;
	uint64_t data = wraps(history) ? full : 2 * full + SIGNAL_SLACK;
	uint64_t log = 0;

	*request = (struct dstrace_ioc_attach){
		.unit = flags & PTRACE_BTS_O_TRACE ? DSTRACE_UNIT_BTS : DSTRACE_UNIT_NONE,
		.flags = DSTRACE_F_USER | DSTRACE_F_START | DSTRACE_F_WHILE_PTRACED |
			 DSTRACE_F_OVERWRITE_LOG,
		.tid = tid,
		.cpu = -1,
	};
	if (flags & PTRACE_BTS_O_SCHED) {
		request->flags |= DSTRACE_F_SWITCHES;
		log = history->capacity * (uint64_t)sizeof(struct dstrace_log_reason) + LOG_SLACK;
	}
	if (wraps(history)) {
		request->flags |= DSTRACE_F_OVERWRITE_DATA;
	} else {
		request->signal = history->config.signal;
		request->watermark = full;
	}
	if (MAX(data, log) > DSTRACE_MAX_RING_SIZE)
		return -ENOMEM;
	request->data_size = MAX(roundup(data, PAGE), DSTRACE_MIN_RING_SIZE);
	request->log_size = MAX(roundup(log, PAGE), DSTRACE_MIN_RING_SIZE);
	return 0;
}

static int start_tracer(struct history *history, pid_t tid)
{
	struct dstrace_ioc_attach request;
	struct dstrace_ioc_next tracer;
	char why[DSTRACE_TEXT_SIZE];
	int result = make_request(history, tid, &request);

	if (result)
		return result;
	result = source_open(&history->source, &device_source, NULL, NULL);
	if (result)
		return result == -EACCES ? -EPERM : -EOPNOTSUPP;

	result = history->source.ops->attach(&history->source, &request, why);
	if (result == -EDQUOT)
		return -ENOMEM;
	if (result == -EADDRINUSE)
		return -EPERM;
	if (!result)
		result = history->source.ops->next(&history->source, &tracer, NULL);
	return result ?: rings_map(&history->rings, &history->source, &tracer, NULL);
}

int history_open(struct history *history, pid_t tid, const struct ptrace_bts_config *config)
{
	int result;

	*history = (struct history){
		.config = *config,
		.capacity = config->size / sizeof(struct bts_struct),
	};
	if (!history->capacity)
		return -EINVAL;

	result = start_tracer(history, tid);
	if (!result) {
		/* Not from malloc(): it may be freed by a wait in a signal handler. */
		void *slots = mmap(NULL, config->size, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		history->slots = slots == MAP_FAILED ? NULL : slots;
		result = history->slots ? 0 : -ENOMEM;
	}
	if (result)
		history_close(history);
	return result;
}

void history_close(struct history *history)
{
	rings_unmap(&history->rings);
	source_close(&history->source);
	if (history->slots)
		munmap(history->slots, history->config.size);
}

static bool has_room(const struct history *history)
{
	return wraps(history) || history->added < history->capacity;
}

static void add(struct history *history, struct bts_struct record)
{
	history->slots[history->added++ % history->capacity] = record;
}

static void add_branches(struct history *history, uint64_t end)
{
	while (history->data_position < end && has_room(history)) {
		const struct dstrace_bts_record *raw =
			ring_at(&history->rings.data, history->data_position);

		/* The fault after a jump to NULL has neither end. */
		if (raw->from || raw->to)
			add(history, (struct bts_struct){ BTS_BRANCH,
							  .variant.lbr = { raw->from, raw->to } });
		history->data_position += RECORD_SIZE;
	}
}

static void add_event(struct history *history, const struct dstrace_log_header *record)
{
	const struct dstrace_log_reason *detail = (const void *)record;
	struct bts_struct event = { .variant.event = { record->time, record->tid } };

	if (record->type == DSTRACE_LOG_SWITCH_IN && detail->reason != DSTRACE_IN_STARTED)
		event.qualifier = BTS_TASK_ARRIVES;
	else if (record->type == DSTRACE_LOG_SWITCH_OUT)
		event.qualifier = BTS_TASK_DEPARTS;
	else if (record->type == DSTRACE_LOG_GAP)
		event = (struct bts_struct){ BTS_INVALID };
	else
		return;
	add(history, event);
}

/* A stopped tracee is off its CPU, so the rings are complete and stand still. */
void history_update(struct history *history)
{
	const struct rings *rings = &history->rings;

	history->log_position = MAX(history->log_position, ring_tail(&rings->log));
	if (wraps(history))
		history->data_position = MAX(history->data_position, ring_tail(&rings->data));

	while (history->log_position < ring_head(&rings->log)) {
		const struct dstrace_log_header *record =
			ring_at(&rings->log, history->log_position);

		add_branches(history, record->position);
		if (!has_room(history))
			return;
		add_event(history, record);
		history->log_position += record->size;
	}
	add_branches(history, ring_head(&rings->data));
}

size_t history_count(const struct history *history)
{
	return MIN(history->added, history->capacity);
}

struct bts_struct history_get(const struct history *history, size_t age)
{
	if (age >= history_count(history))
		return (struct bts_struct){ BTS_INVALID };
	return history->slots[(history->added - 1 - age) % history->capacity];
}

void history_rewind(struct history *history, bool all)
{
	history->added = 0;
	if (all) {
		history->data_position = ring_head(&history->rings.data);
		history->log_position = ring_head(&history->rings.log);
	}
	/* Only now, so that the module counts what is in the slots towards its signal. */
	if (wraps(history))
		return;
	rings_consume(&history->rings, history->data_position, 0);
	/* The slots may have held only switches, and then the tail has not moved. */
	if (history->capacity > SWITCHES_PER_SIGNAL)
		history->source.ops->wake(&history->source, history->rings.id);
}
