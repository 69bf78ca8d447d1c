/* SPDX-License-Identifier: GPL-2.0 */
/* What a backend needs to write its suite of ds_selftest. */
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
/* For an interrupt that came late or never. That makes a gap, and no wrong record. */
#define selftest_late(run, ...)	dstrace_refuse(&(run)->result, -ETIME, __VA_ARGS__)
#define selftest_pass(run, ...)	dstrace_refuse(&(run)->result, 0, __VA_ARGS__)

struct selftest_case {
	const char *name;
	int (*run)(struct selftest_run *run);
	bool on_each_cpu;
};

#define CASE(function)		{ #function, function, false }
#define CPU_CASE(function)	{ #function, function, true }

/* The cases of one backend, in the order in which they run. */
struct selftest_suite {
	const struct selftest_case *cases;
	size_t count;
};

#endif /* DSTRACE_SELFTEST_CASE_H */
