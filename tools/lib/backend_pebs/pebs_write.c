// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "backend_pebs/pebs_write.h"
#include "base/error.h"
#include "base/loss.h"
#include "decode/pebs.h"
#include "model/machine.h"

/* The most that one damaged byte costs. */
#define STEP_SAMPLES 64

static int describe_event(struct dstrace_writer_options *options, struct trace_event *event,
			  struct dstrace_error *error)
{
	struct dstrace_pebs_setup *setup = &options->pebs;

	event->record_size = pebs_record_size(setup);
	if (!event->record_size)
		return dstrace_fail(error, -EINVAL, "PEBS format %u is unknown. Upgrade dstrace.",
				    setup->format);
	setup->name[sizeof(setup->name) - 1] = '\0';
	event->name = setup->name;
	event->stored_size = SAMPLE_RECORD_SIZE;
	event->attr.type = PERF_TYPE_RAW;
	event->attr.config = setup->event;
	event->attr.config1 = setup->min_latency;
	event->attr.sample_period = setup->period;
	event->attr.sample_type = SAMPLE_FIELDS;
	event->attr.sample_regs_intr = SAMPLE_REGISTERS;
	event->attr.precise_ip = 1;
	event->attr.mmap_data = 1;
	if (setup->tsc_khz)
		event->clock = tsc_clock_make(setup->tsc_khz, setup->tsc, setup->time);
	return 0;
}

static void put_start(struct dstrace_writer *writer)
{
	metadata_put_begin(&writer->metadata, &writer->sink);
	sink_put_note(&writer->sink, NULL, NOTE_PEBS_SETUP, &writer->options.pebs,
		      sizeof(writer->options.pebs));
}

/* Puts a record of SAMPLE_RECORD_SIZE for each of @count, which were all made after @since. */
static void put_samples(struct dstrace_writer *writer, const struct dstrace_origin *at,
			uint64_t since, const char *records, size_t count)
{
	const struct dstrace_pebs_setup *setup = &writer->options.pebs;
	const struct trace_event *event = &writer->metadata.event;
	struct sink *sink = &writer->sink;

	for (; count--; records += event->record_size) {
		struct perf_event_header header = { PERF_RECORD_SAMPLE, 0, SAMPLE_RECORD_SIZE };
		struct dstrace_sample sample;
		struct sample_record body;

		pebs_decode(setup, records, &sample);
		header.misc = is_kernel_address(sample.ip) ? PERF_RECORD_MISC_KERNEL
							   : PERF_RECORD_MISC_USER;
		if (sample.flags & DSTRACE_SAMPLE_EXACT)
			header.misc |= PERF_RECORD_MISC_EXACT_IP;
		body = (struct sample_record){
			.event_id = TRACE_EVENT_ID,
			.ip = sample.ip,
			.pid = at->pid,
			.tid = at->tid,
			.time = at->time,
			.address = sample.address,
			.cpu = sink_cpu(sink, at->cpu),
			.period = setup->period,
			.latency = sample.latency,
			.data_source = sample.data_source ?: DATA_SOURCE_UNKNOWN,
			.abi = PERF_SAMPLE_REGS_ABI_64,
		};
		if (setup->format != PEBS_FORMAT_DECODED)
			sample.time = tsc_to_ns(&event->clock, sample.time);
		/* The clocks drift apart, and perf must not sort a sample past a mapping. */
		if (pebs_has_time(setup))
			body.time = MIN(MAX(sample.time, since + 1), at->time);
		memcpy(body.registers, sample.registers, sizeof(body.registers));
		sink_put(sink, &header, sizeof(header));
		sink_put(sink, &body, sizeof(body));
	}
}

static size_t put_data(struct dstrace_writer *writer, const struct dstrace_origin *at,
		       struct write_stream *stream, const void *data, size_t bytes, size_t most)
{
	size_t each = writer->metadata.event.record_size, count = MIN(most / each, STEP_SAMPLES);
	struct note_step step = { .value = count * SAMPLE_RECORD_SIZE, .reason = count };

	if (writer_begin_step(writer, at, NOTE_DATA, step, step.value)) {
		put_samples(writer, at, stream->since, data, count);
		sink_end_step(&writer->sink);
	}
	if (count * each == bytes)
		stream->since = at->time;
	return count * each;
}

static void put_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
		    struct write_stream *stream UNUSED, enum dstrace_loss reason, uint64_t lost)
{
	if (lost && loss_lost_data(reason))
		sink_put_event(&writer->sink, at, PERF_RECORD_LOST_SAMPLES, 0, &lost, sizeof(lost),
			       NULL);
}

const struct write_ops pebs_write_ops = { 0, describe_event, put_start, put_data, put_gap };
