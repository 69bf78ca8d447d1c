/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Buffered output of records. The first failure sticks and stops all further
 * writing, so callers look at @failure once, when they are done.
 */
#ifndef DSTRACE_PERF_WRITE_SINK_H
#define DSTRACE_PERF_WRITE_SINK_H

#include <dstrace/writer.h>

#include "perf_file/format.h"

#define INDEX_NOTE_ENTRIES 4096

struct sink {
	int fd;
	int failure; /* a negative errno */
	uint64_t written;
	uint64_t clock; /* the last time given to a record that perf must keep in order */
	int last_cpu;	/* the highest that a record names */
	size_t buffered;
	char buffer[256 << 10];

	/* The next index note: a link to the one before, then @indexed offsets. */
	size_t indexed;
	uint64_t index[1 + INDEX_NOTE_ENTRIES];
};

static inline uint64_t sink_offset(const struct sink *sink)
{
	return sink->written + sink->buffered;
}

static inline size_t sink_padded(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* Every record's CPU goes through this. */
static inline int sink_cpu(struct sink *sink, int cpu)
{
	if (cpu > sink->last_cpu)
		sink->last_cpu = cpu;
	return cpu;
}

void sink_put(struct sink *sink, const void *bytes, size_t size);
void sink_put_zeros(struct sink *sink, size_t size);
void sink_drain(struct sink *sink);

/* Drains, then replaces bytes that were put earlier. */
void sink_patch(struct sink *sink, uint64_t offset, const void *bytes, size_t size);

/* @time, or later, so that no two results are equal. */
uint64_t sink_tick(struct sink *sink, uint64_t time);

/* One of perf's own kinds of record. */
void sink_put_plain(struct sink *sink, uint32_t type, const void *body, size_t size);

/* One of the kernel's kinds of record: @body, then @text unless it is NULL, then a sample id. */
void sink_put_event(struct sink *sink, const struct dstrace_origin *at, uint32_t type,
		    uint16_t misc, const void *body, size_t size, const char *text);

/* @at is NULL for a note that concerns no thread. */
void sink_put_note(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
		   const void *body, size_t size);

/* An indexed note that holds a size and that many bytes, at most NOTE_BYTES_MAX. */
void sink_put_bytes_note(struct sink *sink, enum note_kind kind, const void *bytes, size_t size);

/* Enters the record that is put next in the index of what a reader loads when it opens. */
void sink_index_next(struct sink *sink);

/* Puts the rest of the index, and the note that leads to it. */
void sink_put_end(struct sink *sink);

#endif
