// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Choosing among a source's units, and what each needs to be told. */
#include <string.h>

#include "backend_pebs/pebs_record.h"
#include "backend_pt/pt_record.h"
#include "base/array.h"
#include "base/error.h"

/* Chunks of 32 KiB are easy to come by. A single-entry CPU interrupts for each, so wants more. */
#define CHUNK_ORDER		 3
#define SINGLE_ENTRY_CHUNK_ORDER 6

/* The first address range is a filter. */
#define RTIT_CTL_FILTERS (1ULL << 32)

static const struct {
	enum dstrace_trace_kind kind;
	const char *name;
} units[] = {
	[DSTRACE_UNIT_BTS] = { DSTRACE_TRACE_BTS, "BTS" },
	[DSTRACE_UNIT_PT] = { DSTRACE_TRACE_PT, "PT" },
	[DSTRACE_UNIT_PEBS] = { DSTRACE_TRACE_PEBS, "PEBS" },
};

/* perf's names. A switch has a limit of 1. */
static const struct pt_term {
	const char *name;
	uint64_t unit;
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

enum dstrace_unit unit_of_kind(enum dstrace_trace_kind kind)
{
	for (size_t unit = 1; unit < ARRAY_SIZE(units); unit++) {
		if (units[unit].kind == kind)
			return unit;
	}
	return DSTRACE_UNIT_NONE;
}

static int check_unit(const struct source *source, enum dstrace_unit unit,
		      struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	int result = source->ops->describe(source, unit, info, error);

	if (!result && info->state == DSTRACE_STATE_ABSENT)
		return dstrace_fail(error, -EOPNOTSUPP, "this machine has no %s: %s",
				    units[unit].name, info->reason);
	if (!result && info->state == DSTRACE_STATE_FAILED)
		return dstrace_fail(error, -EOPNOTSUPP,
				    "%s is disabled: %s. 'dstrace selftest' tests it again",
				    units[unit].name, info->reason);
	return result;
}

static bool needs_pt(const struct dstrace_recorder_options *options)
{
	return options->pt_terms || options->range_count || options->only_pid;
}

/* Broadwell's PT has no ranges, and BTS can stop at one too. What forbids PT forbids BTS. */
static bool pt_will_do(const struct source *source, const struct dstrace_recorder_options *options,
		       struct dstrace_ioc_info *info)
{
	int result = check_unit(source, DSTRACE_UNIT_PT, info, NULL);

	if (result)
		return result != -EOPNOTSUPP;
	return !(info->flags & DSTRACE_INFO_OBSTRUCTED) &&
	       options->stop_count <=
		       dstrace_pt_cap(&info->pt_caps, DSTRACE_PT_CAP_NUM_ADDRESS_RANGES);
}

int unit_choose(const struct source *source, struct dstrace_recorder_options *options,
		struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	if (!options->kind && sampling_is_asked(options))
		options->kind = DSTRACE_TRACE_PEBS;
	if (!options->kind)
		options->kind = needs_pt(options) || pt_will_do(source, options, info)
					? DSTRACE_TRACE_PT
					: DSTRACE_TRACE_BTS;
	if (!unit_of_kind(options->kind))
		return dstrace_fail(error, -EINVAL, "there is no backend %d", options->kind);
	return check_unit(source, unit_of_kind(options->kind), info, error);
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

	request->pt_options &= ~(term->most * term->unit);
	request->pt_options |= value * term->unit | term->implies;
	if (!term->unit)
		request->chunk_order = value;
	return 0;
}

int unit_configure(const struct dstrace_recorder_options *options,
		   const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		   struct dstrace_error *error)
{
	const char *text = options->pt_terms;
	int result = 0;

	request->unit = info->unit;
	if (info->unit != DSTRACE_UNIT_PEBS && sampling_is_asked(options))
		return dstrace_fail(error, -EINVAL,
				    "an event, a period and a least latency need the pebs backend");
	if (info->unit == DSTRACE_UNIT_PEBS && !needs_pt(options))
		return sampling_configure(options, info, request, error);
	if (info->unit != DSTRACE_UNIT_PT)
		return needs_pt(options)
			       ? dstrace_fail(error, -EOPNOTSUPP,
					      "address ranges, PT settings and the trace "
					      "of one process on a CPU need the pt backend")
			       : 0;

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

void unit_describe(const struct dstrace_recorder_options *asked,
		   const struct dstrace_ioc_info *info, const struct dstrace_ioc_attach *request,
		   struct dstrace_writer_options *options)
{
	const uint32_t *words = info->pt_caps.words;

	if (info->unit == DSTRACE_UNIT_PEBS)
		sampling_describe(info, request, &options->pebs);
	if (info->unit != DSTRACE_UNIT_PT)
		return;
	options->pt = (struct dstrace_pt_setup){
		.rtit_ctl = request->pt_options | (asked->range_count ? RTIT_CTL_FILTERS : 0),
		.cpuid_14 = { { words[0], words[1], words[2] }, { words[3], words[4] } },
		.cpuid_15_eax = info->tsc_denominator,
		.cpuid_15_ebx = info->tsc_numerator,
		.nonturbo_ratio = info->nonturbo_ratio,
		.tsc_khz = info->tsc_khz,
		.tsc = info->tsc,
		.time = info->time,
	};
}
