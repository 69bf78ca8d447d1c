// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The settings of PT become bits of IA32_RTIT_CTL in the request to the source. */
#include <string.h>

#include "backend_pt/pt_record.h"
#include "base/array.h"
#include "base/error.h"
#include "live/place_name.h"

/* Chunks of 32 KiB are easy to come by. A single-entry CPU interrupts for each, so wants more. */
#define CHUNK_ORDER		 3
#define SINGLE_ENTRY_CHUNK_ORDER 6

#define KIB 1024ULL

/* A whole address and a time. */
#define MOST_BYTES_PER_BRANCH 16
/* A circular ring interrupts four times a lap, so a small one would slow the task down. */
#define USUAL_FLIGHT_RING (256 * KIB)
#define LEAST_KEPT	  (16 * KIB)

/* The first address range is a filter. */
#define RTIT_CTL_FILTERS (1ULL << 32)

/* The settings, under perf's names. One that is only on or off has a limit of 1. */
static const struct pt_term {
	const char *name;
	uint64_t lowest_bit;
	unsigned long most;
	uint64_t implies;
} pt_terms[] = {
	{ "tsc", DSTRACE_PT_TSC, 1, 0 },
	{ "mtc", DSTRACE_PT_MTC, 1, 0 },
	{ "mtc_period", DSTRACE_PT_MTC_PERIOD(1), 15, DSTRACE_PT_MTC },
	{ "cyc", DSTRACE_PT_CYC, 1, 0 },
	{ "cyc_thresh", DSTRACE_PT_CYC_THRESH(1), 15, DSTRACE_PT_CYC },
	{ "psb_period", DSTRACE_PT_PSB_PERIOD(1), 15, 0 },
	{ "noretcomp", DSTRACE_PT_NORETCOMP, 1, 0 },
	{ "ptw", DSTRACE_PT_PTW, 1, 0 },
	{ "fup_on_ptw", DSTRACE_PT_FUP_ON_PTW, 1, 0 },
	{ "chunk_order", 0, DSTRACE_MAX_CHUNK_ORDER, 0 },
};

static int refuse_settings(const struct dstrace_recorder_options *options,
			   struct dstrace_error *error)
{
	if (!options->pt_terms && !options->range_count && !options->only_pid)
		return 0;
	return dstrace_fail(error, -EOPNOTSUPP,
			    "address ranges, PT settings and the trace "
			    "of one process on a CPU need the pt backend");
}

/*
 * BTS is left to serve stops where PT has too few address ranges, as on Broadwell. A failure other
 * than missing hardware, such as a lack of permission, would hit BTS too, so PT gets to report it.
 */
static bool is_default(const struct source *source, const struct backend *backend,
		       const struct dstrace_recorder_options *options)
{
	struct dstrace_ioc_info info;
	int result = source_check_backend(source, backend, &info, NULL);

	if (result)
		return result != -EOPNOTSUPP;
	return !(info.flags & DSTRACE_INFO_OBSTRUCTED) &&
	       count_range_stops(options) <=
		       dstrace_pt_cap(&info.pt_caps, DSTRACE_PT_CAP_NUM_ADDRESS_RANGES);
}

static int take_pt_term(const char *text, size_t length, struct dstrace_ioc_attach *request,
			struct dstrace_error *error)
{
	size_t name = strcspn(text, "=,");
	const struct pt_term *term = NULL;
	char *end = (char *)text + name;
	unsigned long value = 1;

	for (size_t i = 0; i < ARRAY_SIZE(pt_terms); i++) {
		if (strlen(pt_terms[i].name) == name && !strncmp(text, pt_terms[i].name, name))
			term = &pt_terms[i];
	}
	if (!term)
		return dstrace_fail(error, -EINVAL,
				    "PT has no setting '%.*s'; choose from tsc, mtc, mtc_period=N, "
				    "cyc, cyc_thresh=N, psb_period=N, noretcomp, ptw, fup_on_ptw "
				    "and chunk_order=N",
				    (int)name, text);
	if (name + 1 < length)
		value = strtoul(text + name + 1, &end, 10);
	if (end != text + length || value > term->most || (name == length && term->most > 1))
		return dstrace_fail(error, -EINVAL, "the PT setting %s takes =N, from 0 to %lu",
				    term->name, term->most);

	request->pt_options &= ~(term->most * term->lowest_bit);
	request->pt_options |= value * term->lowest_bit | term->implies;
	if (!term->lowest_bit)
		request->chunk_order = value;
	return 0;
}

static int configure(const struct dstrace_recorder_options *options,
		     const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		     struct dstrace_error *error)
{
	const char *text = options->pt_terms;
	int result = 0;

	request->flags |= DSTRACE_F_SAVE_CODE;
	request->only_tid = options->only_pid;
	request->pt_options = DSTRACE_PT_TSC;
	request->chunk_order = dstrace_pt_cap(&info->pt_caps, DSTRACE_PT_CAP_TOPA_MULTIPLE_ENTRIES)
				       ? CHUNK_ORDER
				       : SINGLE_ENTRY_CHUNK_ORDER;
	while (text && !result) {
		size_t length = strcspn(text, ",");

		result = take_pt_term(text, length, request, error);
		text = text[length] ? text + length + 1 : NULL;
	}
	return result;
}

/* PT can be decoded only from a PSB, and the oldest may be two periods from the start. */
static struct ring_needs ring_needs(const struct dstrace_ioc_info *info UNUSED,
				    const struct dstrace_ioc_attach *request)
{
	unsigned int psb_period = request->pt_options / DSTRACE_PT_PSB_PERIOD(1) & 15;

	return (struct ring_needs){
		.per_item = MOST_BYTES_PER_BRANCH,
		.lead_in = 4 * KIB << psb_period,
		.least_kept = LEAST_KEPT,
		.usual_flight = USUAL_FLIGHT_RING,
	};
}

static void describe_setup(const struct dstrace_recorder_options *options,
			   const struct dstrace_ioc_info *info,
			   const struct dstrace_ioc_attach *request,
			   struct dstrace_writer_options *writing)
{
	const uint32_t *words = info->pt_caps.words;

	writing->pt = (struct dstrace_pt_setup){
		.rtit_ctl = request->pt_options | (options->range_count ? RTIT_CTL_FILTERS : 0),
		.cpuid_14 = { { words[0], words[1], words[2] }, { words[3], words[4] } },
		.cpuid_15_eax = info->tsc_denominator,
		.cpuid_15_ebx = info->tsc_numerator,
		.nonturbo_ratio = info->nonturbo_ratio,
		.tsc_khz = info->tsc_khz,
		.tsc = info->tsc,
		.time = info->time,
	};
}

static void list_abilities(const struct dstrace_ioc_info *info, struct dstrace_backend_info *list)
{
	list->ability_count = DSTRACE_NR_PT_CAPS;
	for (size_t i = 0; i < list->ability_count; i++)
		list->abilities[i] = (struct dstrace_ability){ dstrace_pt_cap_field(i).name,
							       dstrace_pt_cap(&info->pt_caps, i) };
}

const struct record_ops pt_record_ops = {
	refuse_settings, is_default, configure, ring_needs, describe_setup, list_abilities,
};
