// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "follower/queue.h"

/* What sample_id_all puts at the end of any other record. */
struct sample_id {
	uint64_t time;
	uint32_t cpu, reserved;
};

static ARRAY(struct queued *) queue;
static size_t front;

static void date_record(struct queued *record)
{
	const struct sample_body *sample = (const void *)record->body;
	const struct sample_id *id =
		(const void *)((char *)&record->header + record->header.size - sizeof(*id));
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;

	record->time = is_sample ? sample->time : id->time;
	record->cpu = is_sample ? sample->cpu : id->cpu;
}

static void collect_ring(struct task *task, const struct perf_ring *ring)
{
	static uint64_t order;
	struct perf_event_mmap_page *page = ring->page;
	const uint8_t *data = (const uint8_t *)page + page->data_offset;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;

	for (uint64_t at = page->data_tail; at < head; at += header.size) {
		struct queued *record;

		copy_around(&header, data, ring->size, at, sizeof(header));
		record = need(malloc(sizeof(*record) + header.size));
		*record = (struct queued){ task, NULL, ring == &task->events.sideband,
					   .order = order++ };
		copy_around(&record->header, data, ring->size, at, header.size);
		date_record(record);
		must_add(&queue, record);
		if (record->is_sideband)
			continue;
		/* An NMI can write its record first, and a ring's order is the truth. */
		if (task->newest && task->newest->time > record->time)
			record->time = task->newest->time;
		if (task->newest)
			task->newest->next = record;
		task->newest = record;
	}
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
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
			collect_ring(task, &task->events.timeline);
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
