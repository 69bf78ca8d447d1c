/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BTS_H
#define DSTRACE_BTS_H

#include "core/backend.h"

extern const struct dstrace_backend dstrace_bts_backend;

void dstrace_bts_widen(void *buffer, size_t count);

/* perf.c */
bool dstrace_perf_has_bts_on(struct task_struct *task);
int dstrace_bts_exclude_perf(struct dstrace_refusal *why);
void dstrace_bts_admit_perf(void);

#endif /* DSTRACE_BTS_H */
