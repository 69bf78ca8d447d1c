/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What is written around the records: the header and events before, the features after. */
#ifndef DSTRACE_PERF_WRITE_METADATA_H
#define DSTRACE_PERF_WRITE_METADATA_H

#include "decode/tsc.h"
#include "perf_write/sink.h"

struct metadata {
	struct file_header header;
	struct note_begin begin;
	struct dstrace_pebs_setup pebs;
	uint64_t config;	/* of the trace's event */
	struct tsc_clock clock; /* for the references of chunks, and samples */
	char *command_line;	/* an argz vector */
	size_t command_line_size;
};

/* Failures go to the sink. */
void metadata_begin(struct metadata *metadata, struct sink *sink,
		    const struct dstrace_writer_options *options);

/* Writes out the sink, and makes the header cover every record. */
void metadata_flush(struct metadata *metadata, struct sink *sink);

/* Adds the features to a regular file. */
void metadata_finish(struct metadata *metadata, struct sink *sink);

void metadata_free(struct metadata *metadata);

#endif
