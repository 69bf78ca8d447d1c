// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "source/inbox.h"
#include "source/source.h"

#define READ_SIZE (1 << 20)

/* One shared mapping: the control page, the data and the log. */
struct inbox_tracer {
	struct dstrace_control_page *control;
	size_t data_size;
	size_t log_size;
	pid_t tid;
};

static char *region_of(const struct inbox_tracer *tracer, enum dstrace_region region)
{
	return (char *)tracer->control + (region != DSTRACE_REGION_CONTROL ? CONTROL_SIZE : 0) +
	       (region == DSTRACE_REGION_LOG ? tracer->data_size : 0);
}

ssize_t inbox_read(struct inbox *inbox, int pipe)
{
	ssize_t size;

	if (inbox->start) {
		memmove(inbox->bytes, inbox->bytes + inbox->start, inbox->end - inbox->start);
		inbox->end -= inbox->start;
		inbox->start = 0;
	}
	if (inbox->room - inbox->end < READ_SIZE) {
		char *bytes = realloc(inbox->bytes, 2 * (inbox->end + READ_SIZE));

		if (!bytes)
			return -ENOMEM;
		inbox->bytes = bytes;
		inbox->room = 2 * (inbox->end + READ_SIZE);
	}
	size = read(pipe, inbox->bytes + inbox->end, READ_SIZE);
	inbox->end += MAX(size, 0);
	return size < 0 ? -errno : size;
}

static int add_tracer(struct inbox *inbox, const struct dstrace_ioc_next *next)
{
	size_t size = CONTROL_SIZE + next->data_size + next->log_size;
	struct inbox_tracer *tracer = malloc(sizeof(*tracer));
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (!tracer || memory == MAP_FAILED || !table_put(&inbox->tracers, next->id, tracer)) {
		if (memory != MAP_FAILED)
			munmap(memory, size);
		free(tracer);
		return -ENOMEM;
	}
	*tracer = (struct inbox_tracer){ memory, next->data_size, next->log_size, next->tid };
	/* With this set, rings_consume() calls wake() after each pump. */
	tracer->control->waiting = 1;
	return next->id;
}

static void put(char *ring, size_t size, struct dstrace_ring_state *state, const void *bytes,
		size_t count)
{
	size_t offset = state->head % size, first = MIN(count, size - offset);

	memcpy(ring + offset, bytes, first);
	memcpy(ring, (const char *)bytes + first, count - first);
	state->head += count;
}

/* These two return how many bytes they took. */
static size_t put_data(struct inbox *inbox, struct inbox_tracer *tracer, const char *bytes,
		       size_t size)
{
	struct dstrace_ring_state *state = &tracer->control->data;
	size_t capacity = tracer->data_size - tracer->data_size % inbox->record_size;
	size_t room = inbox->overwrite ? capacity : capacity - (state->head - state->tail);

	inbox->blocked = !room;
	size = MIN(room, size - size % inbox->record_size);
	put(region_of(tracer, DSTRACE_REGION_DATA), tracer->data_size, state, bytes, size);
	if (state->head - state->tail > capacity)
		state->tail = state->head - capacity;
	return size;
}

static size_t put_record(struct inbox *inbox, struct inbox_tracer *tracer, const char *bytes,
			 size_t size)
{
	struct dstrace_ring_state *state = &tracer->control->log;
	char *ring = region_of(tracer, DSTRACE_REGION_LOG);
	struct dstrace_log_header header;

	inbox->blocked = state->head - state->tail + size > tracer->log_size;
	if (inbox->blocked)
		return 0;
	memcpy(&header, bytes, sizeof(header));
	header.position = tracer->control->data.head;
	put(ring, tracer->log_size, state, &header, sizeof(header));
	put(ring, tracer->log_size, state, bytes + sizeof(header), size - sizeof(header));
	tracer->control->ended = header.type == DSTRACE_LOG_END;
	return size;
}

int inbox_deliver(struct inbox *inbox)
{
	struct message *message = &inbox->message;

	for (size_t taken = 1; taken;) {
		size_t left = inbox->end - inbox->start;
		struct inbox_tracer *tracer = table_get(&inbox->tracers, message->id);
		const char *bytes;

		if (left < (!message->size		    ? sizeof(*message)
			    : message->kind == MESSAGE_DATA ? 1
							    : message->size))
			return 0;
		bytes = inbox->bytes + inbox->start;
		if (!message->size) {
			memcpy(message, bytes, sizeof(*message));
			inbox->start += sizeof(*message);
			continue;
		}
		taken = MIN(left, message->size);
		if (message->kind == MESSAGE_NEXT)
			memcpy(&inbox->next, bytes, sizeof(inbox->next));
		else if (tracer)
			taken = (message->kind == MESSAGE_DATA ? put_data : put_record)(
				inbox, tracer, bytes, taken);
		inbox->start += taken;
		message->size -= taken;
		if (message->kind == MESSAGE_NEXT && message->id)
			return add_tracer(inbox, &inbox->next);
	}
	return 0;
}

bool inbox_has_news(const struct inbox *inbox, uint32_t id)
{
	const struct inbox_tracer *tracer = table_get(&inbox->tracers, id);

	return tracer && tracer->control->log.head != tracer->control->log.tail;
}

bool inbox_end(struct inbox *inbox)
{
	bool whole = true;

	for (size_t i = 0; i < inbox->tracers.room; i++) {
		const struct inbox_tracer *tracer = inbox->tracers.slots[i].value;

		if (!tracer || tracer->control->ended)
			continue;
		/*
		 * The follower has died, and cannot undo a SIGSTOP that the task's pacer has sent.
		 */
		kill(tracer->tid, SIGCONT);
		tracer->control->ended = 1;
		whole = false;
	}
	return whole;
}

/* From a size of 0, mremap() makes a second mapping of the same memory. */
void *inbox_map(const struct inbox *inbox, uint32_t id, enum dstrace_region region, size_t size)
{
	char *first = region_of(table_get(&inbox->tracers, id), region);
	size_t each = region == DSTRACE_REGION_CONTROL ? size : size / 2;
	char *place = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (place == MAP_FAILED)
		return NULL;
	for (size_t at = 0; at < size; at += each) {
		if (mremap(first, 0, each, MREMAP_MAYMOVE | MREMAP_FIXED, place + at) ==
		    MAP_FAILED) {
			munmap(place, size);
			return NULL;
		}
	}
	return place;
}

static void free_tracer(struct inbox_tracer *tracer)
{
	if (tracer)
		munmap(tracer->control, CONTROL_SIZE + tracer->data_size + tracer->log_size);
	free(tracer);
}

void inbox_release(struct inbox *inbox, uint32_t id)
{
	free_tracer(table_take(&inbox->tracers, id));
}

void inbox_free(struct inbox *inbox)
{
	for (size_t i = 0; i < inbox->tracers.room; i++)
		free_tracer(inbox->tracers.slots[i].value);
	free(inbox->tracers.slots);
	free(inbox->bytes);
}
