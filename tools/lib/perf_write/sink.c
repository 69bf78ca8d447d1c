// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "perf_file/seal.h"
#include "perf_write/sink.h"

#define NOTE_SIZE(body) (sizeof(struct perf_event_header) + sizeof(struct note) + (body))

/* The rest of an index note, one more of them, and the note that ends the file. */
#define END_BYTES (3 * NOTE_SIZE(sizeof(struct note_end)))

/* A reader unpacks every frame that has an indexed record when it opens, so those are small. */
#define INDEXED_BATCH (32 << 10)

void sink_drain(struct sink *sink)
{
	if (sink->buffered && !sink->failure)
		sink->failure =
			store_append(&sink->store, sink->written, sink->buffer, sink->buffered);
	sink->written += sink->buffered;
	sink->buffered = 0;
	sink->holds_indexed = false;
}

void sink_begin_packing(struct sink *sink, enum packing packing, size_t header_size)
{
	if (packing == PACKING_RECORDS)
		sink_drain(sink);
	sink->failure = sink->failure ?: store_begin_packing(&sink->store, packing);
	if (packing != PACKING_FILE || sink->failure)
		return;
	sink->failure = store_append(&sink->store, 0, sink->buffer, header_size);
	sink->written = header_size;
	sink->buffered -= header_size;
	memmove(sink->buffer, sink->buffer + header_size, sink->buffered);
}

void *sink_extend(struct sink *sink, size_t size)
{
	if (size > sizeof(sink->buffer) - sink->buffered)
		sink_drain(sink);
	sink->buffered += size;
	return sink->buffer + sink->buffered - size;
}

void sink_put(struct sink *sink, const void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, sizeof(sink->buffer));
		memcpy(sink_extend(sink, part), (const char *)bytes + done, part);
	}
}

void sink_put_zeros(struct sink *sink, size_t size)
{
	memset(sink_extend(sink, size), 0, size);
}

static uint64_t room_beside_buffer(struct sink *sink, uint64_t wanted)
{
	uint64_t taken = sink->buffered + sink->owed + sink->indexed * sizeof(uint64_t) + END_BYTES;
	uint64_t room = store_room(&sink->store, taken + wanted);

	return room > taken ? room - taken : 0;
}

uint64_t sink_room(struct sink *sink, uint64_t wanted)
{
	uint64_t room = sink->full ? 0 : room_beside_buffer(sink, wanted);

	if (room == wanted || sink->full || !sink->store.packing)
		return room;
	/* What is buffered takes less room once it is compressed. */
	sink_drain(sink);
	return room_beside_buffer(sink, wanted);
}

/* Makes the next @size bytes lie together in the buffer. False if they are to be left out. */
static bool begin_record(struct sink *sink, size_t size)
{
	bool indexed = sink->index_next;
	bool small = sink->store.packing && (indexed || sink->holds_indexed);

	sink->index_next = false;
	if (sink->step)
		return true;
	if (!sink->paying && sink_room(sink, size) < size) {
		sink->full = true;
		return false;
	}
	if (sink->buffered + size > (small ? INDEXED_BATCH : sink->store.batch))
		sink_drain(sink);
	if (indexed) {
		sink->index[++sink->indexed] = sink_offset(sink);
		sink->holds_indexed = true;
	}
	return true;
}

static void seal(struct sink *sink, char *record)
{
	seal_record(sink->written + (record - sink->buffer), record);
}

/*
 * perf decodes a chunk before any record of the same time, even one that comes
 * earlier in the file, such as the mapping of the code that ran.
 */
uint64_t sink_tick(struct sink *sink, uint64_t time)
{
	sink->clock = time > sink->clock ? time : sink->clock + 1;
	return sink->clock;
}

static char *put_header(struct sink *sink, uint32_t type, uint16_t misc, size_t body_size)
{
	struct perf_event_header header = { type, misc, sizeof(header) + body_size };

	return memcpy(sink_extend(sink, sizeof(header)), &header, sizeof(header));
}

void sink_put_plain(struct sink *sink, uint32_t type, const void *body, size_t size)
{
	put_header(sink, type, 0, size);
	sink_put(sink, body, size);
}

void sink_put_event(struct sink *sink, const struct dstrace_origin *at, uint32_t type,
		    uint16_t misc, const void *body, size_t size, const char *text)
{
	size_t length = text ? strnlen(text, PATH_MAX - 1) : 0;
	size_t text_size = text ? sink_padded(length + 1) : 0;
	struct sample_id id = {
		.pid = at->pid,
		.tid = at->tid,
		.time = sink_tick(sink, at->time),
		.cpu = sink_cpu(sink, at->cpu),
		.event_id = TRACE_EVENT_ID,
	};
	char *record;

	if (!begin_record(sink, sizeof(struct perf_event_header) + size + text_size + sizeof(id)))
		return;
	record = put_header(sink, type, misc, size + text_size + sizeof(id));
	sink_put(sink, body, size);
	sink_put(sink, text, length);
	sink_put_zeros(sink, text_size - length);
	sink_put(sink, &id, sizeof(id));
	seal(sink, record);
}

/* Returns the record, or NULL if it is left out. @span bytes stay with it. */
static char *begin_note(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
			size_t size, size_t span)
{
	struct note note = {
		.event_id = NOTE_EVENT_ID,
		.pid = at ? at->pid : -1,
		.tid = at ? at->tid : -1,
		.time = at ? at->time : 0,
		.cpu = at ? sink_cpu(sink, at->cpu) : -1,
		.counter_id = NOTE_EVENT_ID,
		.raw_size = sizeof(note) - offsetof(struct note, version) + size,
		.version = sink->version,
		.kind = kind,
	};
	char *record;

	if (!begin_record(sink, NOTE_SIZE(size) + span))
		return NULL;
	record = put_header(sink, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(note) + size);
	sink_put(sink, &note, sizeof(note));
	return record;
}

/* Returns its offset, or 0. */
static uint64_t put_note(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
			 const void *body, size_t size)
{
	char *record = begin_note(sink, at, kind, size, 0);

	if (!record)
		return 0;
	sink_put(sink, body, size);
	seal(sink, record);
	return sink_offset(sink) - NOTE_SIZE(size);
}

void sink_put_note(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
		   const void *body, size_t size)
{
	put_note(sink, at, kind, body, size);
}

void sink_put_bytes_note(struct sink *sink, enum note_kind kind, const void *bytes, size_t size)
{
	uint64_t exact_size = size;
	char *record;

	sink_index_next(sink);
	record = begin_note(sink, NULL, kind, sizeof(exact_size) + sink_padded(size), 0);
	if (!record)
		return;
	sink_put(sink, &exact_size, sizeof(exact_size));
	sink_put(sink, bytes, size);
	sink_put_zeros(sink, sink_padded(size) - size);
	seal(sink, record);
}

bool sink_begin_step(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
		     const struct note_step *step, size_t most)
{
	size_t span_size = most ? sizeof(struct note_span) : 0;

	sink->step = begin_note(sink, at, kind, sizeof(*step) + span_size, most);
	if (!sink->step)
		return false;
	sink_put(sink, step, sizeof(*step));
	sink_put_zeros(sink, span_size);
	return true;
}

void sink_end_step(struct sink *sink)
{
	char *field = sink->step + NOTE_SIZE(sizeof(struct note_step));
	char *end = sink->buffer + sink->buffered;

	if (end > field) {
		struct note_span span = { .size = end - field - sizeof(span) };

		span.check = checksum(sink_offset(sink) - span.size, end - span.size, span.size);
		memcpy(field, &span, sizeof(span));
	}
	seal(sink, sink->step);
	sink->step = NULL;
}

/* Its room has been kept since each entry was made. */
static void put_index(struct sink *sink)
{
	bool paying = sink->paying;

	sink->paying = true;
	sink->index_next = false;
	sink->index[0] = put_note(sink, NULL, NOTE_INDEX, sink->index,
				  (1 + sink->indexed) * sizeof(uint64_t));
	sink->indexed = 0;
	sink->paying = paying;
}

void sink_index_next(struct sink *sink)
{
	if (sink->indexed == INDEX_NOTE_ENTRIES)
		put_index(sink);
	sink->index_next = true;
}

void sink_put_end(struct sink *sink)
{
	struct note_end end;

	put_index(sink);
	end = (struct note_end){ .offset = sink_offset(sink), .last_index = sink->index[0] };
	put_note(sink, NULL, NOTE_END, &end, sizeof(end));
}
