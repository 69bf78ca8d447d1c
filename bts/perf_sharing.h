/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping perf's uses of BTS and LBR apart from dstrace's. */
#ifndef DSTRACE_BTS_PERF_SHARING_H
#define DSTRACE_BTS_PERF_SHARING_H

#include <linux/dstrace.h>

int dstrace_bts_check_task(struct task_struct *task, struct dstrace_refusal *why);
int dstrace_bts_exclude_perf(struct dstrace_refusal *why);
void dstrace_bts_admit_perf(void);

#endif /* DSTRACE_BTS_PERF_SHARING_H */
