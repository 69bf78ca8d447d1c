/* SPDX-License-Identifier: GPL-2.0 */
/* Working around perf's stale state for adaptive PEBS records after hotplug and sleep. */
#ifndef DSTRACE_PEBS_ADAPTIVE_H
#define DSTRACE_PEBS_ADAPTIVE_H

#include <linux/dstrace.h>

int pebs_adaptive_get(struct dstrace_refusal *why);
void pebs_adaptive_put(void);
void pebs_adaptive_refresh(int cpu);

#endif /* DSTRACE_PEBS_ADAPTIVE_H */
