/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_SELFTEST_CASE_H
#define DSTRACE_SELFTEST_CASE_H

#include <linux/dstrace.h>
#include <linux/errno.h>

/* A case returns 0, or an error with what it expected and saw in @result. */
struct selftest_run {
	int cpu;
	struct dstrace_refusal result;	/* after a pass: what it saw, or nothing */
};

#define selftest_fail(run, ...)	dstrace_refuse(&(run)->result, -EIO, __VA_ARGS__)
/* Nothing was wrong, but an interrupt came too late or never, as the driver can tell its user. */
#define selftest_late(run, ...)	dstrace_refuse(&(run)->result, -ETIME, __VA_ARGS__)
#define selftest_pass(run, ...)	dstrace_refuse(&(run)->result, 0, __VA_ARGS__)

/* bts_capture.c */
int bts_known_branches(struct selftest_run *run);
int bts_wrap_hardware(struct selftest_run *run);
int bts_wrap_ring(struct selftest_run *run);
int bts_stop_restart(struct selftest_run *run);
int bts_interrupt(struct selftest_run *run);

/* bts_api.c */
int bts_ds_cpu_noirq(struct selftest_run *run);
int bts_ds_task(struct selftest_run *run);
int bts_ds_task_noirq(struct selftest_run *run);
int bts_ds_overflow(struct selftest_run *run);
int bts_ds_refusals(struct selftest_run *run);

/* pt_cases.c */
int pt_known_branches(struct selftest_run *run);
int pt_wrap_hardware(struct selftest_run *run);
int pt_wrap_chained(struct selftest_run *run);
int pt_stop_entry(struct selftest_run *run);
int pt_stop_restart(struct selftest_run *run);
int pt_interrupt(struct selftest_run *run);

/* pebs_cases.c */
int pebs_stop_at_maximum(struct selftest_run *run);
int pebs_interrupt(struct selftest_run *run);
int pebs_wrap_ring(struct selftest_run *run);
int pebs_ds_task(struct selftest_run *run);

#endif /* DSTRACE_SELFTEST_CASE_H */
