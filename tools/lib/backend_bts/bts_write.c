// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_bts/bts_write.h"
#include "decode/bts.h"

static int describe_event(struct dstrace_writer_options *options UNUSED, struct trace_event *event,
			  struct dstrace_error *error UNUSED)
{
	event->name = "intel_bts//";
	event->record_size = sizeof(struct bts_record);
	return 0;
}

static void put_start(struct dstrace_writer *writer)
{
	struct auxtrace_info_record info = metadata_auxtrace_info(&writer->metadata, AUXTRACE_BTS);

	sink_put_plain(&writer->sink, RECORD_AUXTRACE_INFO, &info, sizeof(info));
	writer_put_begin(writer);
}

static void put_data(struct dstrace_writer *writer, const struct dstrace_origin *at,
		     struct write_stream *stream, const void *data, size_t bytes)
{
	/* perf skips the last record of a chunk, so an empty one is added. */
	writer_begin_chunk(writer, at, stream, (struct note_step){ .value = bytes },
			   sizeof(struct bts_record));
	sink_put(&writer->sink, data, bytes);
	sink_put_zeros(&writer->sink, sizeof(struct bts_record));
}

const struct write_ops bts_write_ops = { 0, describe_event, put_start, put_data,
					 writer_put_aux_gap };
