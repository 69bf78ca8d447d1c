/* SPDX-License-Identifier: GPL-2.0 */
/* The perf events that drive a PEBS tracer's counter. */
#ifndef DSTRACE_PEBS_COUNTER_H
#define DSTRACE_PEBS_COUNTER_H

#include "core/base/backend.h"

struct perf_event;
struct perf_event_attr;

/* A hybrid CPU has a PMU for each kind of core. */
#define PEBS_MAX_PMUS	3

/* A task's tracer has an event on each PMU, and a CPU's on that CPU's. */
struct pebs_counters {
	struct perf_event *events[PEBS_MAX_PMUS];
	unsigned int count;
};

/* A tracer's backend_data. */
struct pebs_sampler {
	struct pebs_counters counters;
	bool overrun;		/* samples found the buffer full, and that is yet to be logged */
	u64 waited_ns;		/* for a counter, as far as that has been logged */
	bool idle;		/* it has no counter now, and that has been logged */
	unsigned int starts;	/* the tracer's, when it last ran */
	unsigned long missed;	/* records that perf dropped while the CPU was locked */
};

u64 dstrace_pebs_event(enum dstrace_event event);
int pebs_check(const struct dstrace_config *config, struct dstrace_refusal *why);
int pebs_find_pmus(struct dstrace_refusal *why);
int pebs_open_counters(struct pebs_counters *counters, struct perf_event_attr *attr, int cpu,
		       struct task_struct *task);
int pebs_create_counters(struct pebs_counters *counters, const struct dstrace_config *config,
			 struct dstrace_refusal *why);
void pebs_release_counters(struct pebs_counters *counters);

/* May sleep. */
int dstrace_pebs_set_period(struct dstrace_tracer *tracer, u64 period);

#endif /* DSTRACE_PEBS_COUNTER_H */
