// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "follower/aux.h"
#include "follower/report.h"

/* With less room than this a driver may fail to start, and it does not always say so. */
#define LEAST_ROOM (3 * 4096ULL)

/* A copy in one piece, which lasts until the next call. */
static uint8_t *read_aux(const struct task *task, uint64_t position, size_t size)
{
	static uint8_t *copy;
	static size_t room;

	if (size >= room) {
		room = size + 1;
		copy = need(realloc(copy, room));
	}
	copy_around(copy, task->events.aux, task->events.aux_size, position, size);
	return copy;
}

static uint64_t align_tail(uint64_t tail)
{
	return tail - tail % follower.driver->aux->tail_alignment;
}

static void advance(struct task *task, uint64_t tail)
{
	struct perf_event_mmap_page *page = task->events.trace_ring.page;
	uint64_t nearly_full = align_tail(task->aux_tail) + task->events.aux_size - LEAST_ROOM;

	__atomic_store_n(&page->aux_tail, align_tail(tail), __ATOMIC_SEQ_CST);
	task->aux_tail = tail;
	if (!task->aux_trusted && __atomic_load_n(&page->aux_head, __ATOMIC_SEQ_CST) > nearly_full)
		task->aux_trusted = nearly_full - nearly_full % task->events.aux_size %
							  follower.driver->record_size;
}

void aux_restart(struct task *task, uint32_t reason)
{
	if (task->muted)
		return;
	events_switch_hardware(&task->events, false);
	if (task->events.aux)
		advance(task,
			__atomic_load_n(&task->events.trace_ring.page->aux_head, __ATOMIC_ACQUIRE));
	task->aux_trusted = 0;
	report_gap(task, reason, 0);
	if (!follower.ending)
		events_switch_hardware(&task->events, true);
}

void aux_mute(struct task *task, uint32_t reason)
{
	if (task->muted)
		return;
	events_disable(&task->events);
	task->muted = true;
	report_gap(task, reason, 0);
}

static void send_up_to(struct task *task, uint64_t start, uint64_t end)
{
	void *bytes = read_aux(task, start, end - start);

	advance(task, end);
	if (follower.driver->aux->send(task, bytes, end - start))
		aux_mute(task, DSTRACE_GAP_STOPPED);
}

/* The part of @chunk that is still to be sent, and has no hole. Returns its size. */
static size_t find_rest(const struct task *task, const struct aux_chunk *chunk, uint64_t *start)
{
	uint64_t end = MIN(chunk->position + chunk->size, task->aux_trusted ?: UINT64_MAX);

	*start = MAX(chunk->position, task->aux_tail);
	return task->muted || end < *start ? 0 : end - *start;
}

void aux_take(struct task *task, const struct aux_chunk *chunk)
{
	uint64_t start, end = chunk->position + chunk->size;
	size_t size = find_rest(task, chunk, &start);

	task->sent_until = follower.time;
	/* A restart has dropped it. */
	if (end < task->aux_tail)
		return;
	if (size)
		send_up_to(task, start, start + size);
	if ((chunk->flags & PERF_AUX_FLAG_TRUNCATED) ||
	    (task->aux_trusted && end >= task->aux_trusted))
		aux_restart(task, DSTRACE_GAP_RING_FULL);
	else if (chunk->flags & (PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION))
		aux_restart(task, DSTRACE_GAP_BUSY);
}

void aux_split(struct task *task, const struct aux_chunk *chunk,
	       const struct dstrace_writer_mapping *mapping, uint32_t reason)
{
	uint64_t start;
	size_t size = find_rest(task, chunk, &start);
	struct uncertain_part part =
		follower.driver->aux->find_uncertain(read_aux(task, start, size), size, mapping);

	if (part.start)
		send_up_to(task, start, start + part.start);
	if (part.start == part.end || task->muted)
		return;
	advance(task, start + part.end);
	report_gap(task, reason, part.records);
	if (part.ends_at_stop && part.end == size)
		aux_mute(task, DSTRACE_GAP_STOPPED);
}
