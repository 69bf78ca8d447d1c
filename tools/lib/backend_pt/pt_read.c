// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_pt/pt_read.h"
#include "backend_pt/pt_foreign.h"
#include "perf_read/native.h"

static void take_event(struct dstrace_trace *trace, const struct perf_event_attr *attr)
{
	const struct auxtrace_info_record *info = &trace->auxtrace;
	const struct auxtrace_info_pt *pt = &trace->auxtrace_pt;

	trace->hardware = (struct pt_hardware){
		.cpuid_15_eax = pt->cpuid_15_eax,
		.cpuid_15_ebx = pt->cpuid_15_ebx,
		.mtc_period = (attr->config & PT_CONFIG_MTC_PERIOD) >> PT_CONFIG_MTC_PERIOD_SHIFT,
		.nonturbo_ratio = pt->nonturbo_ratio,
		.filtered = pt->filter_length,
	};
	if (info->time_zero_valid && info->time_shift < 64)
		trace->hardware.clock =
			(struct tsc_clock){ info->time_shift, info->time_mult, info->time_zero };
	trace->info.timed = (attr->config & PT_CONFIG_TSC) && trace->hardware.clock.mult;
}

/* The rest of the setup is in the records that perf reads too. */
static int load_setup(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct dstrace_pt_setup setup;
	int err = native_read_setup(trace, NOTE_PT_SETUP, &setup, sizeof(setup), error);

	if (err)
		return err;
	trace->info.timed = (setup.rtit_ctl & PT_CONFIG_TSC) && setup.tsc_khz;
	trace->hardware.tsc = setup.tsc;
	trace->hardware.filtered = setup.rtit_ctl & PT_CONFIG_FILTERS;
	trace->hardware.stops_logged = true;
	trace->hardware.tells_rounds = trace->info.flags & DSTRACE_TRACE_EMULATED;
	trace->machine.versions.end_at_mappings = trace->info.flags & DSTRACE_TRACE_EMULATED;
	return 0;
}

/* The chunk is padded to a multiple of 8 bytes. */
static int find_data(struct dstrace_trace *trace, struct record *record, struct step *step,
		     uint32_t preamble, struct dstrace_error *error)
{
	return native_find_chunk(trace, record, step, preamble,
				 (preamble + step->value + 7) & ~7ULL, error);
}

const struct read_ops pt_read_ops = {
	AUXTRACE_PT, take_event, load_setup, find_data, pt_load_foreign,
};
