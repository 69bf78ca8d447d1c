// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "follower/queue.h"

/* What sample_id_all puts at the end of any other record. */
struct record_trailer {
	uint64_t time;
	uint32_t cpu, reserved;
};

/* Any record fits in this, but for a mapping with a long path. */
#define LEAST_ROOM 512

static ARRAY(struct queued *) queue;
static size_t front;

static void date_record(struct queued *record)
{
	const struct sample_body *sample = (const void *)record->body;
	const struct record_trailer *id =
		(const void *)((char *)&record->header + record->header.size - sizeof(*id));
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;

	record->time = is_sample ? sample->time : id->time;
	record->cpu = is_sample ? sample->cpu : id->cpu;
}

static struct queued *new_record(struct task *task, const struct perf_ring *ring, size_t size)
{
	static uint64_t order;
	struct queued *record = need(calloc(1, sizeof(*record) + size));

	record->task = task;
	record->is_sideband = ring == &task->events.sideband;
	record->order = order++;
	return record;
}

static void add_record(struct queued *record)
{
	struct task *task = record->task;

	must_add(&queue, record);
	if (record->is_sideband)
		return;
	/*
	 * An NMI can put a later record ahead of an earlier one. The ring's order outranks the
	 * times.
	 */
	if (task->newest && task->newest->time > record->time)
		record->time = task->newest->time;
	if (task->newest)
		task->newest->next = record;
	task->newest = record;
}

/* The kernel tells of a loss only with the next record, which may be much later or never. */
static void presume_loss(const struct queued *last, const struct perf_ring *ring)
{
	struct queued *loss = new_record(last->task, ring, 2 * sizeof(uint64_t));

	loss->header.type = PERF_RECORD_LOST;
	loss->time = last->time;
	loss->cpu = last->cpu;
	add_record(loss);
}

static void collect_ring(struct task *task, const struct perf_ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	const uint8_t *data = (const uint8_t *)page + page->data_offset;
	uint64_t tail = page->data_tail, head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;
	struct queued *record = NULL;

	for (uint64_t at = tail; at < head; at += header.size) {
		copy_around(&header, data, ring->size, at, sizeof(header));
		record = new_record(task, ring, header.size);
		copy_around(&record->header, data, ring->size, at, header.size);
		date_record(record);
		add_record(record);
	}
	if (!record)
		return;
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
	if (head - tail > ring->size - LEAST_ROOM)
		presume_loss(record, ring);
}

static int by_time(const void *first, const void *second)
{
	const struct queued *a = *(struct queued *const *)first,
			    *b = *(struct queued *const *)second;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

/* Drops the records that are done, and those of @task. */
void queue_forget(const struct task *task)
{
	size_t kept = 0;

	for (size_t i = front; i < queue.count; i++) {
		if (queue.at[i]->task == task)
			free(queue.at[i]);
		else
			queue.at[kept++] = queue.at[i];
	}
	queue.count = kept;
	front = 0;
}

void queue_collect(void)
{
	size_t count;

	queue_forget(NULL);
	count = queue.count;
	for (size_t i = 0; i < follower.tasks.count; i++) {
		struct task *task = follower.tasks.at[i];

		if (task->id) {
			collect_ring(task, &task->events.trace_ring);
			collect_ring(task, &task->events.sideband);
		}
	}
	if (queue.count > count)
		qsort(queue.at, queue.count, sizeof(struct queued *), by_time);
}

struct queued *queue_peek(size_t index)
{
	return front + index < queue.count ? queue.at[front + index] : NULL;
}

void queue_pop(const struct queued *done)
{
	struct queued *record = queue.at[front];

	for (size_t i = front + 1; record != done; i++) {
		struct queued *passed = record;

		record = queue.at[i];
		queue.at[i] = passed;
	}
	front++;
	if (record->task->newest == record)
		record->task->newest = NULL;
	free(record);
}
