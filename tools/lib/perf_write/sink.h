/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Buffered output of records, each with its checksum. The first failure sticks and stops all
 * further writing, so callers look at @failure once, when they are done.
 *
 * The sink always keeps room for what ends the file. A record that does not fit beside that is
 * left out, and so are all later ones.
 */
#ifndef DSTRACE_PERF_WRITE_SINK_H
#define DSTRACE_PERF_WRITE_SINK_H

#include "perf_file/format.h"
#include "perf_write/store.h"

#define INDEX_NOTE_ENTRIES 4096

struct sink {
	struct store store;
	int failure;	  /* a negative errno */
	bool full;	  /* a record has been left out */
	uint64_t owed;	  /* the most that the writer will put to end the file */
	bool paying;	  /* it is putting some of that, which needs no more room */
	uint64_t clock;	  /* the last time given to a record that perf must keep in order */
	uint16_t version; /* of the notes */
	int last_cpu;	  /* the highest that a record names */

	uint64_t written;
	size_t buffered;
	bool holds_indexed;
	char *step; /* the note of the step that is being put, in @buffer; or NULL */
	char buffer[STORE_BATCH_MAX];

	/* The next index note: a link to the one before, then @indexed offsets. */
	bool index_next;
	size_t indexed;
	uint64_t index[1 + INDEX_NOTE_ENTRIES];
};

/* In the content of the file, as are all offsets in records. */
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

/* How many of @wanted bytes of records may still be put. */
uint64_t sink_room(struct sink *sink, uint64_t wanted);

/* @time, or later, so that no two results are equal. */
uint64_t sink_tick(struct sink *sink, uint64_t time);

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

/*
 * Puts the note of a step, unless there is no room for it and for a span of up to @most bytes.
 * All that is put until sink_end_step() is that span.
 */
bool sink_begin_step(struct sink *sink, const struct dstrace_origin *at, enum note_kind kind,
		     const struct note_step *step, size_t most);
void sink_end_step(struct sink *sink);

/* Puts the rest of the index, and the note that leads to it. */
void sink_put_end(struct sink *sink);

/* These ask for no room and add no checksum: they are for a span, and for the file's two ends. */
void sink_put(struct sink *sink, const void *bytes, size_t size);
void sink_put_zeros(struct sink *sink, size_t size);
void sink_put_plain(struct sink *sink, uint32_t type, const void *body, size_t size);

/* The next @size bytes, for the caller to fill in. They may be unaligned. */
void *sink_extend(struct sink *sink, size_t size);

void sink_drain(struct sink *sink);

/*
 * Before the first drain. The buffer begins with the file's header, of @header_size, and under
 * PACKING_RECORDS it holds all that is to stay plain.
 */
void sink_begin_packing(struct sink *sink, enum packing packing, size_t header_size);

#endif
