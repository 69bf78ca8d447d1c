/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_PEBS_H
#define DSTRACE_PEBS_H

#include "core/backend.h"

struct perf_event;

/* A tracer's unit_data. */
struct pebs_sampler {
	struct perf_event *event;
	u64 waited_ns;		/* for a counter, as far as that has been logged */
	bool idle;		/* it has no counter now, and that has been logged */
	unsigned int starts;	/* the tracer's, when it last ran */
	unsigned long missed;	/* emptied by perf in an NMI that found us busy */
};

extern const struct dstrace_backend dstrace_pebs_backend;

/* adaptive.c */
int pebs_adaptive_get(struct dstrace_refusal *why);
void pebs_adaptive_put(void);
void pebs_adaptive_refresh(int cpu);

/* counter.c */
u64 dstrace_pebs_event(enum dstrace_event event);
int pebs_check(const struct dstrace_config *config, struct dstrace_refusal *why);
struct perf_event *pebs_create_counter(const struct dstrace_config *config,
				       struct dstrace_refusal *why);

/* pebs.c; may sleep */
int dstrace_pebs_set_period(struct dstrace_tracer *tracer, u64 period);

#endif /* DSTRACE_PEBS_H */
