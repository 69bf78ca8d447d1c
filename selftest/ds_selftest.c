// SPDX-License-Identifier: GPL-2.0
/*
 * ds_selftest: runs the suite of each backend that the machine has, reports in KTAP, and disables a
 * backend that fails. It runs at load and on request. A backend that was busy then is tested when
 * it is next wanted.
 */
#include <linux/cpumask.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "core/base/backend.h"
#include "core/base/compat.h"
#include "core/base/probes.h"
#include "selftest/case.h"
#include "selftest/ds_selftest.h"

/*
 * An SMI or an erratum can spoil a try on sound hardware. So a case that fails its first try on a
 * CPU gets all of these there, and nine in ten must be right. A late interrupt makes a gap and
 * no wrong record, so it is enough if half of them are in time.
 */
#define TRIES		32
#define MOST_WRONG	3
#define MOST_SPOILT	(TRIES / 2)

#define LINE_SIZE	(DSTRACE_TEXT_SIZE + 64)

/* More than the module has. */
#define MAX_HOOKS	24

struct ktap {
	struct dstrace_report *report;
	size_t length;
	size_t size;
	bool tentative;		/* it ends at a skip, and is logged only if there is none */
};

/* The tries of a case, on all CPUs. */
struct tally {
	unsigned int tries;
	unsigned int spoilt;
	struct selftest_run example;	/* the last that was spoilt */
	struct selftest_run last;	/* and the last that was not */
};

static DEFINE_MUTEX(selftest_mutex);
static struct task_struct *tester;	/* its holder */

static __printf(2, 3) void ktap_line(struct ktap *ktap, const char *fmt, ...)
{
	char *line = ktap->report->ktap + ktap->length;
	va_list args;

	va_start(args, fmt);
	ktap->length += vscnprintf(line, ktap->size - ktap->length, fmt, args);
	va_end(args);
	if (!ktap->tentative)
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

static int try_case(const struct selftest_case *test, int cpu, struct tally *tally)
{
	unsigned int tries, wrong = 0, spoilt = 0;
	struct selftest_run run;
	int err;

	for (tries = 0; tries < (spoilt ? TRIES : 1); tries++) {
		run = (struct selftest_run) { .cpu = cpu };
		err = test->run(&run);
		/* A CPU that has gone offline needs no test. */
		if (err == -ENODEV)
			return 0;
		tally->tries++;
		if (err != -EIO && err != -ETIME) {
			tally->last = run;
			if (err)
				return err;
			continue;
		}
		tally->spoilt++;
		tally->example = run;
		wrong += err == -EIO;
		if (++spoilt > MOST_SPOILT || wrong > MOST_WRONG)
			return -EIO;
	}
	return 0;
}

/* -EIO if the case failed; another error if something kept the case from running. */
static int run_case(struct ktap *ktap, const struct selftest_case *test,
		    struct dstrace_refusal *why)
{
	struct tally tally = {};
	int cpu, cpus = 0, err = 0;

	for_each_online_cpu(cpu) {
		err = try_case(test, cpu, &tally);
		cpus++;
		if (err || !test->on_each_cpu)
			break;
	}
	if (err && err != -EIO) {
		skip_case(ktap, test, tally.last.result.text);
		return dstrace_refuse(why, err, "%s", tally.last.result.text);
	}

	ktap_line(ktap, "# %s: %u of %u tries were right\n", test->name, tally.tries - tally.spoilt,
		  tally.tries);
	if (tally.spoilt)
		ktap_line(ktap, "# %s: CPU %d: %s\n", test->name, tally.example.cpu,
			  tally.example.result.text);
	if (err) {
		ktap_line(ktap, "not ok %u %s\n", next_number(ktap), test->name);
		ktap->report->failed++;
		return dstrace_refuse(why, err, "ds_selftest failed in %s: %s", test->name,
				      tally.example.result.text);
	}
	if (tally.last.result.text[0])
		ktap_line(ktap, "# %s: %s, on %d CPUs\n", test->name, tally.last.result.text, cpus);
	ktap_line(ktap, "ok %u %s\n", next_number(ktap), test->name);
	ktap->report->passed++;
	return 0;
}

/* The first failure decides; failing that, the first case that could not run. */
static int run_cases(struct ktap *ktap, const struct selftest_suite *suite,
		     struct dstrace_refusal *why)
{
	struct dstrace_refusal reason;
	int verdict = 0, err;
	size_t i;

	for (i = 0; i < suite->count; i++) {
		if (ktap->tentative && verdict && verdict != -EIO)
			break;
		err = run_case(ktap, &suite->cases[i], &reason);
		if (err && verdict != -EIO && (err == -EIO || !verdict)) {
			verdict = err;
			*why = reason;
		}
	}
	return verdict;
}

static void run_suite(struct ktap *ktap, const struct dstrace_backend *backend)
{
	const struct selftest_suite *suite = backend->selftest;
	struct dstrace_refusal why;
	enum dstrace_unit_state before = dstrace_backend_state(backend->unit, &why);
	size_t i;
	int err;

	err = before == DSTRACE_STATE_ABSENT ? -EOPNOTSUPP : dstrace_reserve(backend->unit, &why);
	if (err) {
		for (i = 0; i < suite->count; i++)
			skip_case(ktap, &suite->cases[i], why.text);
		if (err == -EOPNOTSUPP)
			dstrace_backend_set_state(backend->unit, DSTRACE_STATE_ABSENT, why.text);
		else if (before == DSTRACE_STATE_UNTESTED)
			dstrace_backend_set_state(backend->unit, before, why.text);
		return;
	}

	err = run_cases(ktap, suite, &why);
	/* Unreserve first: whoever sees the new state asks for a tracer without waiting for us. */
	dstrace_unreserve(backend->unit);
	if (err == -EIO) {
		pr_err("%s is disabled: %s\n", backend->name, why.text);
		dstrace_backend_set_state(backend->unit, DSTRACE_STATE_FAILED, why.text);
	} else if (!err) {
		dstrace_backend_set_state(backend->unit, DSTRACE_STATE_READY, "");
	} else if (err == -EOPNOTSUPP) {
		dstrace_backend_set_state(backend->unit, DSTRACE_STATE_ABSENT, why.text);
	} else if (before == DSTRACE_STATE_UNTESTED) {
		dstrace_backend_set_state(backend->unit, before, why.text);
	}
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
	unsigned long all = 0, present = 0;
	unsigned int unit;

	for (unit = 0; unit < dstrace_nr_backends; unit++) {
		if (!dstrace_backend_of(unit)->selftest)
			continue;
		all |= BIT(unit);
		if (dstrace_backend_state(unit, &why) != DSTRACE_STATE_ABSENT)
			present |= BIT(unit);
	}
	return present ?: all;
}

/* On success the caller holds the mutex, until ktap_end(). */
static int ktap_begin(struct ktap *ktap, size_t cases)
{
	ktap->size = (4 * cases + MAX_HOOKS + 3) * LINE_SIZE;
	*ktap->report = (struct dstrace_report) { .ktap = kvzalloc(ktap->size, GFP_KERNEL) };
	if (!ktap->report->ktap)
		return -ENOMEM;
	if (mutex_lock_killable(&selftest_mutex)) {
		kvfree(ktap->report->ktap);
		return -EINTR;
	}
	WRITE_ONCE(tester, current);
	ktap_line(ktap, "KTAP version 1\n");
	ktap_line(ktap, "1..%zu\n", cases);
	return 0;
}

static void ktap_end(void)
{
	WRITE_ONCE(tester, NULL);
	mutex_unlock(&selftest_mutex);
}

static void test_if_untested(const struct dstrace_backend *backend)
{
	const struct selftest_suite *suite = backend->selftest;
	struct dstrace_report report;
	struct ktap ktap = { .report = &report, .tentative = true };
	struct dstrace_refusal why;
	char *rest, *line;

	if (ktap_begin(&ktap, suite->count))
		return;
	if (dstrace_backend_state(backend->unit, &why) == DSTRACE_STATE_UNTESTED)
		run_suite(&ktap, backend);
	rest = report.failed || report.passed == suite->count ? report.ktap : NULL;
	while ((line = strsep(&rest, "\n")) && *line)
		pr_info("%s\n", line);
	ktap_end();
	kvfree(report.ktap);
}

struct late_test {
	struct work_struct work;
	const struct dstrace_backend *backend;
};

static void test_in_worker(struct work_struct *work)
{
	test_if_untested(container_of(work, struct late_test, work)->backend);
}

/* For a backend that was busy. The cases run in a worker, since the caller may lack the rights. */
void ds_selftest_backend(const struct dstrace_backend *backend)
{
	struct late_test test = { .backend = backend };

	/* The cases ask for tracers too. */
	if (READ_ONCE(tester) == current)
		return;
	INIT_WORK_ONSTACK(&test.work, test_in_worker);
	queue_work(system_dfl_wq, &test.work);
	flush_work(&test.work);
	destroy_work_on_stack(&test.work);
}

/**
 * ds_selftest() - test every backend afresh, disabled ones too
 * @report: the counts, and the KTAP text that is also in the kernel's log
 *
 * Return: 0 if there is a report, whatever it says; -ENOMEM or -EINTR.
 */
int ds_selftest(struct dstrace_report *report)
{
	struct ktap ktap = { .report = report };
	unsigned long chosen = suites_to_run(), hooks;
	unsigned int unit;
	size_t cases = 1;
	int err;

	for_each_set_bit(unit, &chosen, DSTRACE_MAX_BACKENDS)
		cases += dstrace_backend_of(unit)->selftest->count;
	err = ktap_begin(&ktap, cases);
	if (err)
		return err;

	hooks = dstrace_hooks_try_all();
	for_each_set_bit(unit, &chosen, DSTRACE_MAX_BACKENDS)
		run_suite(&ktap, dstrace_backend_of(unit));
	report_hooks(&ktap);
	dstrace_hooks_release(hooks);
	ktap_line(&ktap, "# %s: %u passed, %u failed, %u skipped\n", __func__, report->passed,
		  report->failed, report->skipped);
	ktap_end();
	return 0;
}
