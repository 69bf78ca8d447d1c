// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "perf_write/sink.h"

static void write_at(struct sink *sink, uint64_t offset, const char *bytes, size_t size)
{
	while (size && !sink->failure) {
		ssize_t done = pwrite(sink->fd, bytes, size, offset);

		if (done > 0) {
			bytes += done;
			offset += done;
			size -= done;
		} else if (!done || errno != EINTR) {
			sink->failure = done ? -errno : -ENOSPC;
		}
	}
}

void sink_drain(struct sink *sink)
{
	write_at(sink, sink->written, sink->buffer, sink->buffered);
	sink->written += sink->buffered;
	sink->buffered = 0;
}

void sink_put(struct sink *sink, const void *bytes, size_t size)
{
	/* For a large piece, a system call of its own is cheaper than a copy. */
	if (size > sizeof(sink->buffer) / 8) {
		sink_drain(sink);
		write_at(sink, sink->written, bytes, size);
		sink->written += size;
		return;
	}
	if (size > sizeof(sink->buffer) - sink->buffered)
		sink_drain(sink);
	memcpy(sink->buffer + sink->buffered, bytes, size);
	sink->buffered += size;
}

void sink_put_zeros(struct sink *sink, size_t size)
{
	static const char zeros[64];

	for (; size > sizeof(zeros); size -= sizeof(zeros))
		sink_put(sink, zeros, sizeof(zeros));
	sink_put(sink, zeros, size);
}

void sink_patch(struct sink *sink, uint64_t offset, const void *bytes, size_t size)
{
	sink_drain(sink);
	write_at(sink, offset, bytes, size);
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

static void put_header(struct sink *sink, uint32_t type, uint16_t misc, size_t body_size)
{
	struct perf_event_header header = { type, misc, sizeof(header) + body_size };

	sink_put(sink, &header, sizeof(header));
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

	put_header(sink, type, misc, size + text_size + sizeof(id));
	sink_put(sink, body, size);
	if (text) {
		sink_put(sink, text, length);
		sink_put_zeros(sink, text_size - length);
	}
	sink_put(sink, &id, sizeof(id));
}

static void begin_note(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
		       size_t size)
{
	struct note note = {
		.event_id = NOTE_EVENT_ID,
		.pid = at ? at->pid : -1,
		.tid = at ? at->tid : -1,
		.time = at ? at->time : 0,
		.cpu = at ? sink_cpu(sink, at->cpu) : -1,
		.counter_id = NOTE_EVENT_ID,
		.raw_size = sizeof(note) - offsetof(struct note, version) + size,
		.version = NOTE_VERSION,
		.kind = kind,
	};

	put_header(sink, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(note) + size);
	sink_put(sink, &note, sizeof(note));
}

void sink_put_note(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
		   const void *body, size_t size)
{
	begin_note(sink, at, kind, size);
	sink_put(sink, body, size);
}

void sink_put_bytes_note(struct sink *sink, enum note_kind kind, const void *bytes, size_t size)
{
	uint64_t exact_size = size;

	sink_index_next(sink);
	begin_note(sink, NULL, kind, sizeof(exact_size) + sink_padded(size));
	sink_put(sink, &exact_size, sizeof(exact_size));
	sink_put(sink, bytes, size);
	sink_put_zeros(sink, sink_padded(size) - size);
}

static void put_index(struct sink *sink)
{
	uint64_t offset = sink_offset(sink);

	sink_put_note(sink, NULL, NOTE_INDEX, sink->index, (1 + sink->indexed) * sizeof(offset));
	sink->index[0] = offset;
	sink->indexed = 0;
}

void sink_index_next(struct sink *sink)
{
	if (sink->indexed == INDEX_NOTE_ENTRIES)
		put_index(sink);
	sink->index[++sink->indexed] = sink_offset(sink);
}

void sink_put_end(struct sink *sink)
{
	struct note_end end;

	put_index(sink);
	end = (struct note_end){ .offset = sink_offset(sink), .last_index = sink->index[0] };
	sink_put_note(sink, NULL, NOTE_END, &end, sizeof(end));
}
