// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "backend_pebs/pebs_write.h"
#include "decode/pebs.h"
#include "model/machine.h"

void save_samples(struct sink *sink, const struct metadata *metadata,
		  const struct dstrace_origin *at, uint64_t since, const char *records,
		  size_t count)
{
	const struct dstrace_pebs_setup *setup = &metadata->pebs;

	for (; count--; records += pebs_record_size(setup)) {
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
			sample.time = tsc_to_ns(&metadata->clock, sample.time);
		/* The clocks drift apart, and perf must not sort a sample past a mapping. */
		if (pebs_has_time(setup))
			body.time = MIN(MAX(sample.time, since + 1), at->time);
		memcpy(body.registers, sample.registers, sizeof(body.registers));
		sink_put(sink, &header, sizeof(header));
		sink_put(sink, &body, sizeof(body));
	}
}
