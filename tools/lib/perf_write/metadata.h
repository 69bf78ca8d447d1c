/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What a perf.data file has around its records: the header and events before, the features after.
 * In the format for pipes they all come first, as records, and nothing is ever rewritten.
 */
#ifndef DSTRACE_PERF_WRITE_METADATA_H
#define DSTRACE_PERF_WRITE_METADATA_H

#include "decode/tsc.h"
#include "perf_write/sink.h"

/* The perf event that the file says has made the trace. */
struct trace_event {
	const char *name;
	struct perf_event_attr attr;
	struct tsc_clock clock; /* for the references of chunks, and for samples */
	size_t record_size;	/* the data comes in multiples of this */
	size_t stored_size;	/* what each of those takes in the file */
	bool in_chunks;		/* as AUX data, and not as samples */
};

struct metadata {
	struct file_header header;
	struct note_begin begin;
	struct trace_event event;
	char *command_line; /* an argz vector */
	size_t command_line_size;
	enum packing packing;
	uint32_t cpus;
	uint64_t chunks;
	uint64_t feature_bytes; /* at the end, but for the entries of the chunks */
};

/* Sets @metadata->event to what most backends need, for the backend to change. */
void metadata_init(struct metadata *metadata, const struct dstrace_writer_options *options);

/* Writes the header and the events. Here and below, failures go to the sink. */
void metadata_begin(struct metadata *metadata, struct sink *sink,
		    const struct dstrace_writer_options *options, char *const *command_line);

/* The first note, with the checksum of what has been put before it. */
void metadata_put_begin(struct metadata *metadata, struct sink *sink);

/* The start of the record that announces AUX data. */
struct auxtrace_info_record metadata_auxtrace_info(const struct metadata *metadata, uint32_t kind);

/* Writes out the sink, and makes the header cover every record. */
void metadata_flush(struct metadata *metadata, struct sink *sink);

/* The most that metadata_finish() would put now. */
uint64_t metadata_owed(const struct metadata *metadata);

/* Adds the features to a regular file. */
void metadata_finish(struct metadata *metadata, struct sink *sink);

void metadata_free(struct metadata *metadata);

#endif
