// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "backend_pt/pt_chunk.h"
#include "backend_pt/pt_write.h"
#include "base/loss.h"

static int describe_event(struct dstrace_writer_options *options, struct trace_event *event,
			  struct dstrace_error *error UNUSED)
{
	const struct dstrace_pt_setup *setup = &options->pt;

	event->name = "intel_pt//";
	event->record_size = event->stored_size = 1;
	event->in_chunks = true;
	/* The preambles of chunks have TSC packets, even if the hardware made none. */
	event->attr.config = (setup->rtit_ctl & PT_CONFIG_OPTIONS) | PT_CONFIG_TSC;
	if (setup->tsc_khz)
		event->clock = tsc_clock_make(setup->tsc_khz, setup->tsc, setup->time);
	return 0;
}

static void put_start(struct dstrace_writer *writer)
{
	const struct dstrace_pt_setup *setup = &writer->options.pt;
	struct {
		struct auxtrace_info_record common;
		struct auxtrace_info_pt pt;
	} info = {
		.common = metadata_auxtrace_info(&writer->metadata, AUXTRACE_PT),
		.pt = {
			.no_compression_bit = PT_CONFIG_NO_COMPRESSION,
			.mtc_bit = PT_CONFIG_MTC,
			.mtc_period_mask = PT_CONFIG_MTC_PERIOD,
			.cpuid_15_ebx = setup->cpuid_15_ebx,
			.cpuid_15_eax = setup->cpuid_15_eax,
			.cyc_bit = PT_CONFIG_CYC,
			.nonturbo_ratio = setup->nonturbo_ratio,
		},
	};

	info.common.tsc_bit = PT_CONFIG_TSC;
	sink_put_plain(&writer->sink, RECORD_AUXTRACE_INFO, &info, sizeof(info));
	metadata_put_begin(&writer->metadata, &writer->sink);
	sink_put_note(&writer->sink, NULL, NOTE_PT_SETUP, setup, sizeof(*setup));
}

static void put_chunk(struct dstrace_writer *writer, const struct dstrace_origin *at,
		      struct write_stream *stream, const struct pt_chunk *chunk)
{
	struct note_step step = { .value = chunk->size,
				  .reason = chunk->size,
				  .preamble = chunk->preamble_size };
	size_t used = chunk->preamble_size + chunk->size;

	if (!writer_begin_chunk(writer, at, stream, step, sink_padded(used) - chunk->size))
		return;
	sink_put(&writer->sink, chunk->preamble, chunk->preamble_size);
	sink_put(&writer->sink, chunk->bytes, chunk->size);
	sink_put_zeros(&writer->sink, sink_padded(used) - used);
	sink_end_step(&writer->sink);
}

/* If a chunk begins with a PSB, damage to the one before costs it nothing. */
static struct pt_run choose_run(const uint8_t *data, size_t bytes, size_t most)
{
	size_t psb = most < bytes ? psb_last(data, most) : most;

	if (!psb || psb == most)
		return (struct pt_run){ data, most, false };
	/* Only what follows the pattern tells whether a payload made its start. */
	return (struct pt_run){ data, psb + psb_first(data + psb, bytes - psb), true };
}

static size_t put_data(struct dstrace_writer *writer, const struct dstrace_origin *at,
		       struct write_stream *stream, const void *data, size_t bytes, size_t most)
{
	struct pt_run run = choose_run(data, bytes, most);
	struct pt_chunk chunk;

	if (!pt_chunk_make(&chunk, (struct pt_carry *)stream->state, run,
			   &writer->metadata.event.clock, writer->mapped))
		writer->sink.failure = -ENOMEM;
	else if (chunk.size)
		put_chunk(writer, at, stream, &chunk);
	free(chunk.memory);
	return run.size;
}

static void put_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
		    struct write_stream *stream, enum dstrace_loss reason, uint64_t lost)
{
	writer_put_aux_gap(writer, at, stream, reason, lost);
	/* In a new queue, perf does not decode across the gap. */
	if (loss_lost_data(reason))
		writer_end_stream(writer, at->tid, at->cpu);
}

const struct write_ops pt_write_ops = {
	sizeof(struct pt_carry), describe_event, put_start, put_data, put_gap,
};
