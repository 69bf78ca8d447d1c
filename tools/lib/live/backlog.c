// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "live/backlog.h"
#include "live/log_compact.h"
#include "live/log_moments.h"

/* Such a record only describes the trace data around it, so it can go once that is overwritten. */
static bool expires_with_data(const struct dstrace_log_header *record)
{
	const struct dstrace_log_reason *gap = (const void *)record;

	if (record->type == DSTRACE_LOG_GAP)
		return gap->reason != DSTRACE_GAP_LOG_FULL;
	return record->type == DSTRACE_LOG_SWITCH_IN || record->type == DSTRACE_LOG_SWITCH_OUT ||
	       record->type == DSTRACE_LOG_MARK;
}

/* For a record before the latest faults. An old fault loses its stack, and then goes with its data.
 */
static bool is_of_old_fault(const struct dstrace_log_header *record, uint64_t oldest)
{
	return is_stack_of_fault(record) || (is_fault_record(record) && record->position < oldest);
}

/*
 * Drops expired records. The last switch in before @oldest stays, to name the thread of that data.
 */
static void prune(struct backlog *backlog, uint64_t oldest)
{
	size_t kept = 0, last_in = SIZE_MAX, size;
	size_t faults = 0;

	for (size_t at = 0; at < backlog->log_size; at += log_record(backlog->log, at)->size) {
		const struct dstrace_log_header *record = log_record(backlog->log, at);

		if (record->position < oldest && record->type == DSTRACE_LOG_SWITCH_IN)
			last_in = at;
		faults += is_fault_record(record);
	}
	for (size_t at = 0; at < backlog->log_size; at += size) {
		const struct dstrace_log_header *record = log_record(backlog->log, at);
		bool is_old = faults > FAULTS_WITH_STACKS && is_of_old_fault(record, oldest);

		size = record->size;
		faults -= is_fault_record(record);
		if (is_old ||
		    (record->position < oldest && at != last_in && expires_with_data(record)))
			continue;
		memmove(backlog->log + kept, record, size);
		kept += size;
	}
	backlog->log_size = kept;
}

static bool make_room(struct backlog *backlog, size_t size)
{
	size_t room = 2 * (backlog->log_size + size);
	char *log = realloc(backlog->log, room);

	if (!log)
		return false;
	backlog->log = log;
	backlog->log_room = room;
	return true;
}

bool backlog_add(struct backlog *backlog, const struct dstrace_log_header *record)
{
	if (backlog->log_size + record->size > backlog->log_room &&
	    !make_room(backlog, record->size))
		return false;
	memcpy(backlog->log + backlog->log_size, record, record->size);
	backlog->log_size += record->size;
	return true;
}

static void take_note(struct backlog *backlog, const struct dstrace_log_header *record)
{
	const struct dstrace_log_reason *gap = (const void *)record;

	backlog->stopped |= record->type == DSTRACE_LOG_GAP && gap->reason == DSTRACE_GAP_STOPPED;
	backlog->crashed |= record->type == DSTRACE_LOG_FATAL;
	if (record->type == DSTRACE_LOG_MOMENT &&
	    ((const struct dstrace_log_moment *)record)->occasion == DSTRACE_AT_LOOK)
		backlog->looked = record->time;
	if (record->type == DSTRACE_LOG_GAP && gap->reason == DSTRACE_GAP_LOG_FULL)
		backlog->lost_mappings_of = record->pid ?: -1;
	if (record->tid > 0)
		backlog->tid = record->tid;
	backlog->newest = record->time;
	if (is_replaceable(record))
		backlog->replaceable_bytes += record->size;
}

bool backlog_collect(struct backlog *backlog, struct rings *rings)
{
	uint64_t tail = ring_tail(&rings->log), head = ring_head(&rings->log);
	size_t size = head - tail;

	backlog->new_size = size;
	if (!size)
		return true;
	if (backlog->log_size + size > backlog->log_room) {
		prune(backlog, ring_tail(&rings->data));
		if (!make_room(backlog, size))
			return false;
	}
	memcpy(backlog->log + backlog->log_size, ring_at(&rings->log, tail), size);
	for (size_t end = backlog->log_size + size; backlog->log_size < end;) {
		const struct dstrace_log_header *record =
			log_record(backlog->log, backlog->log_size);

		take_note(backlog, record);
		backlog->log_size += record->size;
	}
	rings_consume(rings, 0, head);
	return true;
}

static void start_feed(struct backlog *backlog, uint64_t oldest, size_t record_size,
		       struct feed *feed)
{
	prune(backlog, oldest);
	feed->log = backlog->log;
	feed->log_size = backlog->log_size;
	feed->position = oldest;
	/* What a CPU has lost is put down to the first thread that is left. */
	feed->overwritten = oldest / record_size;
	feed->has_run |= oldest > 0;
}

bool backlog_seal(struct backlog *backlog, struct rings *rings, size_t record_size,
		  struct feed *feed)
{
	uint64_t head, first, tail;

	/* The log comes first, so that none of its records has a position past @head. */
	if (!backlog_collect(backlog, rings))
		return false;
	head = ring_head(&rings->data);
	first = MIN(head, ring_tail(&rings->data));
	free(backlog->data);
	backlog->data = malloc(head - first + 1);
	if (!backlog->data)
		return false;
	memcpy(backlog->data, ring_at(&rings->data, first), head - first);

	/*
	 * The tracer may have wrapped during the copy, overwriting its start. It moves the tail
	 * before it overwrites, so read the tail again, and drop what lies before it.
	 */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	tail = MIN(head, ring_tail(&rings->data));
	feed->data = backlog->data + (tail - first);
	feed->data_end = head;
	start_feed(backlog, tail, record_size, feed);
	return true;
}

void backlog_cut(struct backlog *backlog, size_t bytes, size_t record_size, struct feed *feed)
{
	size_t kept = roundup(bytes, record_size), size = feed->data_end - feed->position;
	char *data = size > kept ? malloc(kept) : NULL;

	if (!data)
		return;
	feed->data = memcpy(data, feed->data + (size - kept), kept);
	free(backlog->data);
	backlog->data = data;
	start_feed(backlog, feed->data_end - kept, record_size, feed);
}

void backlog_free(struct backlog *backlog)
{
	free(backlog->log);
	free(backlog->data);
}
