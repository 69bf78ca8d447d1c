// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A plain recording has the hardware's records, in chunks. perf reads no chunk that is compressed,
 * so a compressed recording has a sample for each branch, as perf's own "branches" event gives.
 */
#include <sys/param.h>

#include "backend_bts/bts_write.h"
#include "decode/bts.h"
#include "model/machine.h"

static int describe_event(struct dstrace_writer_options *options, struct trace_event *event,
			  struct dstrace_error *error UNUSED)
{
	event->name = "intel_bts//";
	event->record_size = event->stored_size = sizeof(struct bts_record);
	event->in_chunks = !options->compress;
	if (event->in_chunks)
		return 0;
	event->name = options->flags & DSTRACE_TRACE_KERNEL ? "branches" : "branches:u";
	event->stored_size = sizeof(struct branch_sample);
	event->attr.type = PERF_TYPE_HARDWARE;
	event->attr.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	return 0;
}

static void put_start(struct dstrace_writer *writer)
{
	struct auxtrace_info_record info = metadata_auxtrace_info(&writer->metadata, AUXTRACE_BTS);

	if (writer->metadata.event.in_chunks)
		sink_put_plain(&writer->sink, RECORD_AUXTRACE_INFO, &info, sizeof(info));
	else
		writer->sink.version = NOTE_VERSION_LATEST;
	metadata_put_begin(&writer->metadata, &writer->sink);
}

static bool is_empty(const struct bts_record *record)
{
	return !record->from && !record->to;
}

static void put_chunk(struct dstrace_writer *writer, const struct dstrace_origin *at,
		      struct write_stream *stream, const struct bts_record *records, size_t count)
{
	struct note_step step = { .value = count * sizeof(*records), .reason = count };

	/* perf skips the last record of a chunk, so an empty one is added. */
	if (!writer_begin_chunk(writer, at, stream, step, sizeof(*records)))
		return;
	sink_put(&writer->sink, records, step.value);
	sink_put_zeros(&writer->sink, sizeof(*records));
	sink_end_step(&writer->sink);
}

static void put_samples(struct dstrace_writer *writer, const struct dstrace_origin *at,
			const struct bts_record *records, size_t count)
{
	struct sink *sink = &writer->sink;
	/* Without rounds perf would sort the whole file. It warns of a note from before one. */
	bool round = at->time >= sink->clock;
	struct branch_sample *samples, sample = {
		.header = { PERF_RECORD_SAMPLE, 0, sizeof(sample) },
		.event_id = TRACE_EVENT_ID,
		.pid = at->pid,
		.tid = at->tid,
		.time = MAX(at->time, sink->clock),
		.cpu = at->cpu,
	};
	struct note_step step = { .value = count * sizeof(sample),
				  .reason = count,
				  .preamble = round ? sizeof(sample.header) : 0 };

	if (!writer_begin_step(writer, at, NOTE_DATA, step, step.preamble + step.value))
		return;
	sink->clock = sample.time;
	if (round)
		sink_put_plain(sink, RECORD_ROUND, NULL, 0);
	samples = sink_extend(sink, step.value);
	for (size_t i = 0; i < count; i++) {
		samples[i] = sample;
		samples[i].from = records[i].from;
		samples[i].to = records[i].to;
		samples[i].header.misc = is_kernel_address(records[i].from)
						 ? PERF_RECORD_MISC_KERNEL
						 : PERF_RECORD_MISC_USER;
		if (is_empty(&records[i]))
			samples[i].header.type = RECORD_ROUND;
	}
	sink_end_step(sink);
}

static size_t put_data(struct dstrace_writer *writer, const struct dstrace_origin *at,
		       struct write_stream *stream, const void *data, size_t bytes, size_t most)
{
	const struct bts_record *records = data;
	size_t count = most / sizeof(*records);

	/* An empty record tells what the one before it means, so the two stay together. */
	if (most < bytes && count > 1 && is_empty(&records[count]))
		count--;
	if (writer->metadata.event.in_chunks)
		put_chunk(writer, at, stream, records, count);
	else
		put_samples(writer, at, records, count);
	return count * sizeof(*records);
}

static void put_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
		    struct write_stream *stream, enum dstrace_loss reason, uint64_t lost)
{
	struct auxtrace_error_record loss = {
		.type = AUXTRACE_ERROR_ITRACE,
		.code = BTS_ERROR_LOST,
		.cpu = at->cpu,
		.pid = at->pid,
		.tid = at->tid,
		.message = "Lost trace data",
	};

	writer_put_aux_gap(writer, at, stream, reason, lost);
	if (writer->metadata.event.in_chunks || reason == DSTRACE_LOSS_SWITCHES)
		return;
	/* What perf makes of a gap among chunks. It prints it at once, so its queue is emptied. */
	sink_put_plain(&writer->sink, RECORD_ROUND, NULL, 0);
	sink_put_plain(&writer->sink, RECORD_ROUND, NULL, 0);
	sink_put_plain(&writer->sink, RECORD_AUXTRACE_ERROR, &loss, sizeof(loss));
}

const struct write_ops bts_write_ops = { 0, describe_event, put_start, put_data, put_gap };
