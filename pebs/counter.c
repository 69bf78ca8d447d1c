// SPDX-License-Identifier: GPL-2.0
/*
 * The counter behind a PEBS tracer. It is perf's to schedule and program, so
 * other users of the PMU are undisturbed.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <asm/perf_regs.h>

#include "core/base/perf_events.h"
#include "core/percpu/tracer.h"
#include "pebs/counter.h"
#include "pebs/layout.h"

#define EVENT_FIELDS	(ARCH_PERFMON_EVENTSEL_EVENT | ARCH_PERFMON_EVENTSEL_UMASK | \
			 ARCH_PERFMON_EVENTSEL_EDGE | ARCH_PERFMON_EVENTSEL_INV | \
			 ARCH_PERFMON_EVENTSEL_CMASK)

#define GENERAL_REGISTERS (GENMASK_ULL(PERF_REG_X86_FLAGS, PERF_REG_X86_AX) | \
			   GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R8))

/* perf's default, and the least that the hardware takes. */
#define LEAST_LATENCY	3

static u32 pmu_types[PEBS_MAX_PMUS];
static unsigned int pmu_count;

/* PERF_TYPE_RAW is the PMU of the P-cores alone. Without the hotplug lock. */
int pebs_find_pmus(struct dstrace_refusal *why)
{
	static const char *const others[PEBS_MAX_PMUS - 1] = { "cpu_atom", "cpu_lowpower" };
	size_t i;

	pmu_count = 0;
	pmu_types[pmu_count++] = PERF_TYPE_RAW;
	if (dstrace_abilities.pebs_format < PEBS_FIRST_ADAPTIVE_FORMAT)
		return 0;
	for (i = 0; i < ARRAY_SIZE(others); i++) {
		int type = dstrace_find_pmu_type(others[i]);

		if (type >= 0)
			pmu_types[pmu_count++] = type;
		else if (type != -ENOENT)
			return dstrace_refuse(why, type, "cannot look for perf's %s (error %d)",
					      others[i], type);
	}
	return 0;
}

/* The umask and select of @event on this CPU, or 0 if it has none. */
u64 dstrace_pebs_event(enum dstrace_event event)
{
	if (!dstrace_abilities.generation || dstrace_abilities.no_pebs)
		return 0;
	return dstrace_abilities.generation->pebs_events->codes[event];
}

static bool measures_latency(const struct dstrace_config *config)
{
	const struct dstrace_pebs_events *events = dstrace_abilities.generation->pebs_events;

	return events->loads_have_latency && config->event == events->codes[DSTRACE_EVENT_LOADS];
}

int pebs_check(const struct dstrace_config *config, struct dstrace_refusal *why)
{
	if (config->event & ~EVENT_FIELDS)
		return dstrace_refuse(why, -EINVAL,
				      "r%llx is no event: it can have a select, a umask, edge, invert and cmask",
				      config->event);
	if (!dstrace_event_is_precise(dstrace_abilities.generation, config->event))
		return dstrace_refuse(why, -EOPNOTSUPP,
				      "r%04llx is not a precise event on this CPU", config->event);
	if (config->sample_period < DSTRACE_MIN_SAMPLE_PERIOD ||
	    config->sample_period > DSTRACE_MAX_SAMPLE_PERIOD)
		return dstrace_refuse(why, -EINVAL,
				      "a period of %llu is not possible; choose one from %d to %d",
				      config->sample_period, DSTRACE_MIN_SAMPLE_PERIOD,
				      DSTRACE_MAX_SAMPLE_PERIOD);
	if (config->min_latency && !measures_latency(config))
		return dstrace_refuse(why, -EOPNOTSUPP,
				      "a least latency needs the loads event, on a CPU that times loads");
	if (config->min_latency > U16_MAX)
		return dstrace_refuse(why, -EINVAL, "a least latency can be at most %d cycles",
				      U16_MAX);
	if (config->range_count)
		return dstrace_refuse(why, -EOPNOTSUPP, "PEBS has no address ranges");
	return 0;
}

/* perf would pass only the last record of a batch, so we read them all ourselves. */
static void ignore_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

void pebs_release_counters(struct pebs_counters *counters)
{
	while (counters->count)
		perf_event_release_kernel(counters->events[--counters->count]);
}

/* For @cpu, or with -1 for @task. Fills in the type of @attr. */
int pebs_open_counters(struct pebs_counters *counters, struct perf_event_attr *attr, int cpu,
		       struct task_struct *task)
{
	struct perf_event *event;
	unsigned int i;

	counters->count = 0;
	for (i = 0; i < pmu_count; i++) {
		attr->type = pmu_types[i];
		event = perf_event_create_kernel_counter(attr, cpu, task, ignore_overflow, NULL);
		/* Not this kind of core; or, for a task, all of this kind are offline. */
		if (PTR_ERR_OR_ZERO(event) == (task ? -ENOMEM : -ENOENT) && (i || !task))
			continue;
		if (IS_ERR(event)) {
			pebs_release_counters(counters);
			return PTR_ERR(event);
		}
		counters->events[counters->count++] = event;
	}
	return counters->count ? 0 : -ENOENT;
}

int pebs_create_counters(struct pebs_counters *counters, const struct dstrace_config *config,
			 struct dstrace_refusal *why)
{
	/*
	 * A fixed period and these fields get a whole buffer to an interrupt, and
	 * the memory and register groups of an adaptive record.
	 */
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.config		= config->event,
		.sample_period	= config->sample_period,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
				  PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = GENERAL_REGISTERS,
		.precise_ip	= 1,
		.exclude_user	= !config->user,
		.exclude_kernel	= !config->kernel,
		.exclude_hv	= 1,
		.exclude_guest	= 1,
	};
	int err;

	if (measures_latency(config))
		attr.config1 = max_t(u32, config->min_latency, LEAST_LATENCY);
	err = pebs_open_counters(counters, &attr, config->task ? -1 : config->cpu, config->task);
	if (err == -EOPNOTSUPP)
		return dstrace_refuse(why, err,
				      "the kernel has turned PEBS off for an erratum of this CPU, or is too old for it; newer microcode or a newer kernel may help");
	if (err == -EINVAL)
		return dstrace_refuse(why, err,
				      "this CPU cannot sample r%04llx precisely with a period of %llu; some events need at least 128",
				      config->event, config->sample_period);
	return err ? dstrace_refuse(why, err, "perf has no counter for it (error %d)", err) : 0;
}

int dstrace_pebs_set_period(struct dstrace_tracer *tracer, u64 period)
{
	struct pebs_sampler *pebs = tracer->backend_data;
	struct dstrace_config config = tracer->config;
	unsigned int i;
	int err;

	config.sample_period = period;
	/* Keeps pebs_resume() from replacing the events meanwhile. */
	cpus_read_lock();
	err = pebs_check(&config, NULL);
	for (i = 0; i < pebs->counters.count && !err; i++)
		err = perf_event_period(pebs->counters.events[i], period);
	if (!err)
		tracer->config.sample_period = period;
	cpus_read_unlock();
	return err;
}
