/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The writer's state, and what it needs from a backend and offers to one. */
#ifndef DSTRACE_PERF_WRITE_WRITER_H
#define DSTRACE_PERF_WRITE_WRITER_H

#include "base/backend.h"
#include "base/table.h"
#include "perf_write/destination.h"
#include "perf_write/metadata.h"
#include "perf_write/save_mapping.h"

/* The trace data of one thread, or of the idle task of one CPU. */
struct write_stream {
	uint32_t queue; /* perf gives all chunks of a queue to one thread */
	uint64_t offset;
	uint64_t since;	  /* its next samples are later than this */
	uint64_t state[]; /* the backend's; it starts as all zeros */
};

struct dstrace_writer {
	const struct backend *backend;
	struct dstrace_writer_options options; /* without the command line */
	struct destination destination;
	struct metadata metadata;
	struct table chains;  /* by tid */
	struct table streams; /* by stream_key() */
	uint32_t queues;
	uint64_t mapped; /* when an address space last changed */
	struct saved_files files;

	uint64_t time;	       /* of the latest event */
	bool out_of_room;      /* so the trace has ended; mappings and code are still taken */
	bool pumped;	       /* by a recorder, to which that is no failure */
	uint64_t records_lost; /* of those given since */
	uint64_t gaps_lost;
	bool finished;
	struct dstrace_writer_status status;
	struct dstrace_error shortage; /* what the status says of the limit */
	struct sink sink;
};

#define GAP_SPAN_MAX 192

/* Those that write leave any failure in the sink. */
struct write_ops {
	size_t stream_state_size;
	/*
	 * Checks the setup in @options, which @event may point into. Sets at least the name and the
	 * two sizes.
	 */
	int (*describe_event)(struct dstrace_writer_options *options, struct trace_event *event,
			      struct dstrace_error *error);
	/* The first records: any for perf, then the first note, then any note of the setup. */
	void (*put_start)(struct dstrace_writer *writer);
	/*
	 * One NOTE_DATA step, whose span has the start of @data in a form that perf can read. It
	 * takes whole records, up to @most of the @bytes, and returns how many bytes that was.
	 */
	size_t (*put_data)(struct dstrace_writer *writer, const struct dstrace_origin *at,
			   struct write_stream *stream, const void *data, size_t bytes,
			   size_t most);
	/* Tells perf of a gap, in the span of its note, with at most GAP_SPAN_MAX bytes. */
	void (*put_gap)(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, enum dstrace_loss reason, uint64_t lost);
};

/* To @path, or to @fd if there is none. A NULL @backend is refused. */
int writer_open(const struct backend *backend, const char *path, int fd,
		const struct dstrace_writer_options *options, struct dstrace_writer **result,
		struct dstrace_error *error);

/* How many of @wanted more bytes of the file the trace may take. */
uint64_t writer_room(struct dstrace_writer *writer, uint64_t wanted);

/* Whether the thread can still write all of so many @bytes of PT. */
bool writer_has_room(struct dstrace_writer *writer, const struct dstrace_origin *at, size_t bytes);

/* For lack of room. */
void writer_end_trace(struct dstrace_writer *writer);

/* How many of those @bytes of data would take: at most, or with the @data itself a safe guess. */
uint64_t writer_estimate(struct dstrace_writer *writer, const char *data, size_t bytes);

/* Makes the status say that something was left out, for the reason that room was last refused. */
void writer_note_shortage(struct dstrace_writer *writer);

/* sink_begin_step(), which also links the note to the thread's step before. */
bool writer_begin_step(struct dstrace_writer *writer, const struct dstrace_origin *at,
		       enum note_kind kind, struct note_step step, size_t most);

/* The same for a data note and the header of its chunk, of which @around bytes are not data. */
bool writer_begin_chunk(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, struct note_step step, size_t around);

/* A put_gap() for AUX data. */
void writer_put_aux_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, enum dstrace_loss reason, uint64_t lost);

/* Frees the stream. The thread's next data begins a new one, in a new queue. */
void writer_end_stream(struct dstrace_writer *writer, pid_t tid, int cpu);

#endif
