// SPDX-License-Identifier: GPL-2.0
/*
 * ds_selftest: runs the cases of each unit that the machine has, reports in
 * KTAP, and disables a unit that fails. It runs at load and on request.
 */
#include <linux/cpumask.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "core/backend.h"
#include "core/probes.h"
#include "selftest/case.h"
#include "selftest/ds_selftest.h"

/* An SMI or a lost interrupt spoils a try. A broken unit fails them all. */
#define TRIES		8

#define LINE_SIZE	(DSTRACE_TEXT_SIZE + 64)

/* More than the module has. */
#define MAX_HOOKS	24

struct selftest_case {
	const char *name;
	int (*run)(struct selftest_run *run);
	bool on_each_cpu;
};

#define CASE(function)		{ #function, function, false }
#define CPU_CASE(function)	{ #function, function, true }

static const struct selftest_case bts_cases[] = {
	CPU_CASE(bts_known_branches),
	CPU_CASE(bts_wrap_hardware),
	CPU_CASE(bts_wrap_ring),
	CPU_CASE(bts_stop_restart),
	CPU_CASE(bts_interrupt),
	CPU_CASE(bts_ds_cpu_noirq),
	CASE(bts_ds_task),
	CASE(bts_ds_task_noirq),
	CASE(bts_ds_overflow),
	CASE(bts_ds_refusals),
};

static const struct selftest_case pt_cases[] = {
	CPU_CASE(pt_known_branches),
	CPU_CASE(pt_wrap_hardware),
	CPU_CASE(pt_wrap_chained),
	CPU_CASE(pt_stop_entry),
	CPU_CASE(pt_stop_restart),
	CPU_CASE(pt_interrupt),
};

static const struct selftest_case pebs_cases[] = {
	CPU_CASE(pebs_stop_at_maximum),
	CPU_CASE(pebs_interrupt),
	CPU_CASE(pebs_wrap_ring),
	CASE(pebs_ds_task),
};

static const struct suite {
	enum dstrace_unit unit;
	const struct selftest_case *cases;
	size_t count;
} suites[] = {
	{ DSTRACE_UNIT_BTS, bts_cases, ARRAY_SIZE(bts_cases) },
	{ DSTRACE_UNIT_PT, pt_cases, ARRAY_SIZE(pt_cases) },
	{ DSTRACE_UNIT_PEBS, pebs_cases, ARRAY_SIZE(pebs_cases) },
};

struct ktap {
	struct dstrace_report *report;
	size_t length;
	size_t size;
};

static DEFINE_MUTEX(selftest_mutex);

static __printf(2, 3) void ktap_line(struct ktap *ktap, const char *fmt, ...)
{
	char *line = ktap->report->ktap + ktap->length;
	va_list args;

	va_start(args, fmt);
	ktap->length += vscnprintf(line, ktap->size - ktap->length, fmt, args);
	va_end(args);
	pr_info("%s", line);
}

static unsigned int next_number(const struct ktap *ktap)
{
	return ktap->report->passed + ktap->report->failed + ktap->report->skipped + 1;
}

static void skip_case(struct ktap *ktap, const struct selftest_case *test, const char *why)
{
	ktap_line(ktap, "ok %u %s # SKIP %s\n", next_number(ktap), test->name, why);
	ktap->report->skipped++;
}

static int try_case(const struct selftest_case *test, int cpu, struct selftest_run *run)
{
	int try, err = -EIO;

	for (try = 0; try < TRIES && err == -EIO; try++) {
		*run = (struct selftest_run) { .cpu = cpu };
		err = test->run(run);
	}
	/* A CPU that has gone offline needs no test. */
	return err == -ENODEV ? 0 : err;
}

/* -EIO if the unit failed; another error if something kept the case from running. */
static int run_case(struct ktap *ktap, const struct selftest_case *test,
		    struct dstrace_refusal *why)
{
	struct selftest_run run = {};
	int cpu, cpus = 0, err = 0;

	for_each_online_cpu(cpu) {
		err = try_case(test, cpu, &run);
		cpus++;
		if (err || !test->on_each_cpu)
			break;
	}

	if (err == -EIO) {
		ktap_line(ktap, "# %s: CPU %d: %s\n", test->name, run.cpu, run.result.text);
		ktap_line(ktap, "not ok %u %s\n", next_number(ktap), test->name);
		ktap->report->failed++;
		return dstrace_refuse(why, err, "ds_selftest failed in %s: %s", test->name,
				      run.result.text);
	}
	if (err) {
		skip_case(ktap, test, run.result.text);
		return dstrace_refuse(why, err, "%s", run.result.text);
	}
	if (run.result.text[0])
		ktap_line(ktap, "# %s: %s, on %d CPUs\n", test->name, run.result.text, cpus);
	ktap_line(ktap, "ok %u %s\n", next_number(ktap), test->name);
	ktap->report->passed++;
	return 0;
}

/* The first failure decides; failing that, the first case that could not run. */
static int run_cases(struct ktap *ktap, const struct suite *suite, struct dstrace_refusal *why)
{
	struct dstrace_refusal reason;
	int verdict = 0, err;
	size_t i;

	for (i = 0; i < suite->count; i++) {
		err = run_case(ktap, &suite->cases[i], &reason);
		if (err && verdict != -EIO && (err == -EIO || !verdict)) {
			verdict = err;
			*why = reason;
		}
	}
	return verdict;
}

static void run_suite(struct ktap *ktap, const struct suite *suite)
{
	const char *name = dstrace_backend_of(suite->unit)->name;
	struct dstrace_refusal why;
	enum dstrace_unit_state before = dstrace_backend_state(suite->unit, &why);
	size_t i;
	int err;

	err = before == DSTRACE_STATE_ABSENT ? -EOPNOTSUPP : dstrace_reserve(suite->unit, &why);
	if (err) {
		for (i = 0; i < suite->count; i++)
			skip_case(ktap, &suite->cases[i], why.text);
		if (err == -EOPNOTSUPP)
			dstrace_backend_set_state(suite->unit, DSTRACE_STATE_ABSENT, why.text);
		else if (before == DSTRACE_STATE_UNTESTED)
			dstrace_backend_set_state(suite->unit, before, why.text);
		return;
	}

	err = run_cases(ktap, suite, &why);
	if (err == -EIO) {
		pr_err("%s is disabled: %s\n", name, why.text);
		dstrace_backend_set_state(suite->unit, DSTRACE_STATE_FAILED, why.text);
	} else if (!err) {
		dstrace_backend_set_state(suite->unit, DSTRACE_STATE_READY, "");
	} else if (err == -EOPNOTSUPP) {
		dstrace_backend_set_state(suite->unit, DSTRACE_STATE_ABSENT, why.text);
	} else if (before == DSTRACE_STATE_UNTESTED) {
		dstrace_backend_set_state(suite->unit, before, why.text);
	}
	dstrace_unreserve(suite->unit);
}

/* After the suites, whose claims have tried the backends' own hooks. */
static void report_hooks(struct ktap *ktap)
{
	struct dstrace_ioc_missing_hook hook = {};

	for (; hook.index < MAX_HOOKS && !dstrace_missing_hook(&hook); hook.index++)
		ktap_line(ktap, "# hooks: cannot hook %s, needed for %s\n", hook.name,
			  hook.needed_for);
	ktap_line(ktap, "%sok %u hooks\n", hook.index ? "not " : "", next_number(ktap));
	if (hook.index)
		ktap->report->failed++;
	else
		ktap->report->passed++;
}

/* A machine with no unit at all gets every case, skipped with its reason. */
static unsigned long suites_to_run(void)
{
	struct dstrace_refusal why;
	unsigned long present = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(suites); i++)
		if (dstrace_backend_state(suites[i].unit, &why) != DSTRACE_STATE_ABSENT)
			present |= BIT(i);
	return present ?: BIT(ARRAY_SIZE(suites)) - 1;
}

/**
 * ds_selftest() - test every unit afresh, disabled ones too
 * @report: the counts, and the KTAP text that is also in the kernel's log
 *
 * Return: 0 if there is a report, whatever it says; -ENOMEM or -EINTR.
 */
int ds_selftest(struct dstrace_report *report)
{
	struct ktap ktap = { .report = report };
	unsigned long chosen = suites_to_run(), hooks;
	size_t i, cases = 1;

	for_each_set_bit(i, &chosen, ARRAY_SIZE(suites))
		cases += suites[i].count;
	ktap.size = (2 * cases + MAX_HOOKS + 3) * LINE_SIZE;
	*report = (struct dstrace_report) { .ktap = kvzalloc(ktap.size, GFP_KERNEL) };
	if (!report->ktap)
		return -ENOMEM;
	if (mutex_lock_killable(&selftest_mutex)) {
		kvfree(report->ktap);
		return -EINTR;
	}

	ktap_line(&ktap, "KTAP version 1\n");
	ktap_line(&ktap, "1..%zu\n", cases);
	hooks = dstrace_hooks_try_all();
	for_each_set_bit(i, &chosen, ARRAY_SIZE(suites))
		run_suite(&ktap, &suites[i]);
	report_hooks(&ktap);
	dstrace_hooks_release(hooks);
	ktap_line(&ktap, "# %s: %u passed, %u failed, %u skipped\n", __func__, report->passed,
		  report->failed, report->skipped);
	mutex_unlock(&selftest_mutex);
	return 0;
}
