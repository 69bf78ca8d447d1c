/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_PEBS_H
#define DSTRACE_PEBS_H

#include "core/backend.h"

extern const struct dstrace_backend dstrace_pebs_backend;

/* adaptive.c */
int pebs_adaptive_get(struct dstrace_refusal *why);
void pebs_adaptive_put(void);

/* counter.c */
struct perf_event;

u64 dstrace_pebs_event(enum dstrace_event event);
int pebs_check(const struct dstrace_config *config, struct dstrace_refusal *why);
struct perf_event *pebs_create_counter(const struct dstrace_config *config,
				       struct dstrace_refusal *why);

/* pebs.c; may sleep */
int dstrace_pebs_set_period(struct dstrace_tracer *tracer, u64 period);

#endif /* DSTRACE_PEBS_H */
