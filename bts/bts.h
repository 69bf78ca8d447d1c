/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BTS_BTS_H
#define DSTRACE_BTS_BTS_H

#include "core/base/backend.h"

extern const struct dstrace_backend dstrace_bts_backend;

void dstrace_bts_widen(void *buffer, size_t count);

/* perf.c */
int dstrace_bts_check_task(struct task_struct *task, struct dstrace_refusal *why);
int dstrace_bts_exclude_perf(struct dstrace_refusal *why);
void dstrace_bts_admit_perf(void);

#endif /* DSTRACE_BTS_BTS_H */
