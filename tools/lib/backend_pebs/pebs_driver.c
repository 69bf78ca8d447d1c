// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* perf's precise events. The kernel decodes the PEBS records, and the follower gets its samples. */
#include <asm/perf_regs.h>
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend_pebs/pebs_driver.h"
#include "base/generation.h"
#include "decode/pebs.h"
#include "follower/pmu.h"
#include "perf_file/format.h"

/* Select, umask, edge, invert and cmask. */
#define EVENT_FIELDS 0xff84ffffULL
#define FIRST_XMM    (3ULL << PERF_REG_X86_XMM0)
/* perf's default, and the least that the hardware takes. */
#define LEAST_LATENCY 3
#define TRIAL_PERIOD  100003

/* NULL on a CPU that has no PEBS to use. */
static const struct dstrace_generation *pebs_generation(void)
{
	const struct dstrace_generation *generation;
	struct dstrace_abilities cpu;

	identify_cpu(&cpu);
	generation = dstrace_find_generation(cpu.family, cpu.model);
	return generation->pebs_events ? generation : NULL;
}

/* perf would give the registers of the interrupt as the record's. It has XMM only with BASELINE. */
static bool has_baseline(void)
{
	struct perf_event_attr attr = pmu_software_attr(0);
	int fd;

	attr.type = PERF_TYPE_RAW;
	attr.config = pebs_generation()->pebs_events->codes[DSTRACE_EVENT_INSTRUCTIONS];
	attr.sample_period = TRIAL_PERIOD;
	attr.precise_ip = 1;
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = FIRST_XMM;
	fd = pmu_open(&attr, 0);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static int probe(const struct perf_driver *driver, struct dstrace_ioc_info *info)
{
	struct dstrace_ioc_attach request = { .unit = info->unit, .sample_period = TRIAL_PERIOD };
	const struct dstrace_generation *generation = pebs_generation();
	int result;

	if (!generation)
		return refuse(info->reason, -EOPNOTSUPP, "%s", driver->absent);
	request.event = generation->pebs_events->codes[DSTRACE_EVENT_INSTRUCTIONS];
	result = pmu_try(driver, &request, info->reason);
	if ((!result || result == -EINVAL) && generation->pebs_events->all_are_precise &&
	    !has_baseline())
		return refuse(
			info->reason, -EOPNOTSUPP,
			"its PEBS lacks BASELINE, as in a KVM guest, so records have no registers");
	return result;
}

static void describe(struct dstrace_ioc_info *info)
{
	const struct dstrace_generation *generation = pebs_generation();
	const struct dstrace_pebs_events *events = generation->pebs_events;

	info->pebs_format = PEBS_FORMAT_DECODED;
	info->flags = events->loads_have_latency ? DSTRACE_INFO_PEBS_LATENCY : 0;
	for (size_t i = 0; i < DSTRACE_NR_EVENTS; i++)
		info->pebs_events[i] = events->codes[i];
	for (unsigned int select = 0; select < 256; select++) {
		if (dstrace_event_is_precise(generation, select))
			info->pebs_selects[select / 32] |= 1U << select % 32;
	}
}

static int fill_attr(const struct dstrace_ioc_attach *request, struct perf_event_attr *attr,
		     char *why)
{
	const struct dstrace_pebs_events *events = pebs_generation()->pebs_events;
	bool timed =
		events->loads_have_latency && request->event == events->codes[DSTRACE_EVENT_LOADS];

	if (request->event & ~EVENT_FIELDS)
		return refuse(
			why, -EINVAL,
			"r%llx is no event: it can have a select, a umask, edge, invert and cmask",
			request->event);
	if (request->sample_period < DSTRACE_MIN_SAMPLE_PERIOD ||
	    request->sample_period > DSTRACE_MAX_SAMPLE_PERIOD)
		return refuse(why, -EINVAL,
			      "a period of %llu is not possible; choose one from %d to %d",
			      request->sample_period, DSTRACE_MIN_SAMPLE_PERIOD,
			      DSTRACE_MAX_SAMPLE_PERIOD);
	if (request->min_latency && !timed)
		return refuse(why, -EOPNOTSUPP,
			      "a least latency needs the loads event, on a CPU that times loads");
	if (request->range_count)
		return refuse(why, -EOPNOTSUPP, "PEBS has no address ranges");

	attr->config = request->event;
	attr->config1 = timed ? MAX(request->min_latency, LEAST_LATENCY) : 0;
	attr->sample_period = request->sample_period;
	attr->sample_type = DRIVER_SAMPLE_FIELDS;
	attr->sample_regs_intr = SAMPLE_REGISTERS;
	attr->exclude_guest = 1;
	return 0;
}

static int explain_invalid(const struct dstrace_ioc_attach *request, char *why)
{
	return refuse(why, -EINVAL,
		      "this CPU cannot sample r%04llx precisely with a period of %llu; some "
		      "events need at least 128",
		      request->event, request->sample_period);
}

/* fill_attr() has refused any. */
static int set_ranges(int fd UNUSED, const struct dstrace_ioc_attach *request UNUSED,
		      char *why UNUSED)
{
	return 0;
}

const struct perf_driver pebs_driver = {
	{ "cpu", "cpu_core", "cpu_atom", "cpu_lowpower" },
	2, /* most_paranoid */
	"the kernel offers no precise events",
	sizeof(struct dstrace_sample),
	16, /* ns_per_byte */
	DSTRACE_GAP_MULTIPLEXED,
	false, /* traces_guests */
	NULL,
	probe,
	describe,
	fill_attr,
	explain_invalid,
	set_ranges,
};
