// SPDX-License-Identifier: GPL-2.0
/*
 * Checks the settings of a Processor Trace. One that CPUID leaf 0x14 does not offer would fault
 * when it is written to the MSR, so each is checked here first.
 */
#include <linux/errno.h>
#include <linux/kernel.h>

#include "pt/settings.h"

#define KNOWN_OPTIONS	(DSTRACE_PT_CYC | DSTRACE_PT_FUP_ON_PTW | DSTRACE_PT_MTC | \
			 DSTRACE_PT_TSC | DSTRACE_PT_NORETCOMP | DSTRACE_PT_PTW | \
			 DSTRACE_PT_MTC_PERIOD(15) | DSTRACE_PT_CYC_THRESH(15) | \
			 DSTRACE_PT_PSB_PERIOD(15))

/* On a hybrid CPU a task can land on any core. */
void pt_caps_intersect(struct dstrace_pt_caps *caps, const struct dstrace_pt_caps *other)
{
	u32 ranges = min(dstrace_pt_cap(caps, DSTRACE_PT_CAP_NUM_ADDRESS_RANGES),
			 dstrace_pt_cap(other, DSTRACE_PT_CAP_NUM_ADDRESS_RANGES));
	u32 subleaf = min(caps->words[0], other->words[0]);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(caps->words); i++)
		caps->words[i] &= other->words[i];
	/* These two are counts, not bits. */
	caps->words[0] = subleaf;
	caps->words[3] = (caps->words[3] & ~7U) | ranges;
}

static int need(const struct dstrace_pt_caps *caps, enum dstrace_pt_cap cap, bool wanted,
		const char *setting, struct dstrace_refusal *why)
{
	if (!wanted || dstrace_pt_cap(caps, cap))
		return 0;
	return dstrace_refuse(why, -EOPNOTSUPP, "%s needs the PT ability %s, which this CPU lacks",
			      setting, dstrace_pt_cap_field(cap).name);
}

static int need_value(const struct dstrace_pt_caps *caps, enum dstrace_pt_cap cap, bool wanted,
		      const char *setting, unsigned int value, struct dstrace_refusal *why)
{
	u32 bitmap = dstrace_pt_cap(caps, cap);

	if (!wanted || (bitmap & BIT(value)))
		return 0;
	return dstrace_refuse(why, -EOPNOTSUPP,
			      "%s=%u is not among this CPU's %s, whose bitmap is %#x",
			      setting, value, dstrace_pt_cap_field(cap).name, bitmap);
}

static int check_options(const struct dstrace_pt_caps *caps, u64 options,
			 struct dstrace_refusal *why)
{
	unsigned int mtc = options / DSTRACE_PT_MTC_PERIOD(1) & 15;
	unsigned int cyc = options / DSTRACE_PT_CYC_THRESH(1) & 15;
	unsigned int psb = options / DSTRACE_PT_PSB_PERIOD(1) & 15;
	/* With MTC on, even a period of 0 must be one that the CPU has. */
	bool uses_mtc = mtc || (options & DSTRACE_PT_MTC);

	if (options & ~KNOWN_OPTIONS)
		return dstrace_refuse(why, -EINVAL, "PT has no option %#llx",
				      (unsigned long long)(options & ~KNOWN_OPTIONS));
	if ((options & DSTRACE_PT_FUP_ON_PTW) && !(options & DSTRACE_PT_PTW))
		return dstrace_refuse(why, -EINVAL, "fup_on_ptw needs ptw");

	return need(caps, DSTRACE_PT_CAP_MTC, uses_mtc, "mtc", why) ?:
	       need(caps, DSTRACE_PT_CAP_PSB_CYC, cyc || (options & DSTRACE_PT_CYC), "cyc", why) ?:
	       need(caps, DSTRACE_PT_CAP_PSB_CYC, psb, "psb_period", why) ?:
	       need(caps, DSTRACE_PT_CAP_PTWRITE, options & DSTRACE_PT_PTW, "ptw", why) ?:
	       need_value(caps, DSTRACE_PT_CAP_MTC_PERIODS, uses_mtc, "mtc_period", mtc, why) ?:
	       need_value(caps, DSTRACE_PT_CAP_CYCLE_THRESHOLDS, cyc, "cyc_thresh", cyc, why) ?:
	       need_value(caps, DSTRACE_PT_CAP_PSB_PERIODS, psb, "psb_period", psb, why);
}

int pt_check_settings(const struct dstrace_pt_caps *caps, const struct dstrace_config *config,
		      struct dstrace_refusal *why)
{
	u32 ranges = dstrace_pt_cap(caps, DSTRACE_PT_CAP_NUM_ADDRESS_RANGES);
	int err;

	err = check_options(caps, config->pt_options, why) ?:
	      need(caps, DSTRACE_PT_CAP_CR3_FILTERING, config->only_mm, "a CR3 filter", why) ?:
	      need(caps, DSTRACE_PT_CAP_IP_FILTERING, config->range_count, "an address range", why);
	if (!err && config->range_count > ranges)
		return dstrace_refuse(why, -EOPNOTSUPP,
				      "%u address ranges are too many: this CPU's num_address_ranges is %u",
				      config->range_count, ranges);
	return err;
}

const char *pt_check_attach(const struct dstrace_ioc_attach *request)
{
	if (request->unit != DSTRACE_UNIT_PT) {
		if (request->pt_options || request->chunk_order || request->only_tid)
			return "pt_options, chunk_order and only_tid are for PT";
		return NULL;
	}
	if (request->only_tid < 0 || (request->only_tid && request->tid >= 0))
		return "only_tid narrows the trace of a CPU to a task";
	if (request->chunk_order > DSTRACE_MAX_CHUNK_ORDER)
		return "chunk_order can be at most 8";
	if ((request->min_data_size ?: request->data_size) < DSTRACE_MIN_PT_RING_SIZE)
		return "PT needs a buffer of at least 16 KiB";
	return NULL;
}
