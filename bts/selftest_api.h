/* SPDX-License-Identifier: GPL-2.0 */
/* The BTS cases of ds_selftest that go through the ds_* calls. */
#ifndef DSTRACE_BTS_SELFTEST_API_H
#define DSTRACE_BTS_SELFTEST_API_H

#include "selftest/case.h"

int bts_ds_cpu_noirq(struct selftest_run *run);
int bts_ds_task(struct selftest_run *run);
int bts_ds_task_noirq(struct selftest_run *run);
int bts_ds_overflow(struct selftest_run *run);
int bts_ds_refusals(struct selftest_run *run);

#endif /* DSTRACE_BTS_SELFTEST_API_H */
