// SPDX-License-Identifier: GPL-2.0
/* The BTS cases that go through the ds_* calls. */
#include <linux/cpumask.h>
#include <linux/err.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <asm/ds.h>

#include "bts/selftest_api.h"
#include "selftest/ladder.h"

#define RECORD_SIZE	sizeof(struct dstrace_bts_record)
#define NO_THRESHOLD	((size_t)-1)

/* With interrupts on, the buffer gets their branches and the scheduler's too. */
#define SLOTS		65536
#define BUFFER_SIZE	(SLOTS * RECORD_SIZE)

static int with_buffer(struct selftest_run *run, int (*body)(struct selftest_run *, void *))
{
	void *buffer = kvzalloc(BUFFER_SIZE, GFP_KERNEL);
	int err;

	if (!buffer)
		return dstrace_refuse(&run->result, -ENOMEM, "out of memory");
	err = body(run, buffer);
	kvfree(buffer);
	return err;
}

static int refused(struct selftest_run *run, struct bts_tracer *tracer)
{
	return dstrace_refuse(&run->result, PTR_ERR(tracer), "the request failed with %pe", tracer);
}

static struct bts_tracer *trace_self(void *buffer, unsigned int flags)
{
	return ds_request_bts_task(current, buffer, BUFFER_SIZE, NULL, NO_THRESHOLD,
				   BTS_KERNEL | flags);
}

static int check_climbs(struct selftest_run *run, const struct bts_trace *trace,
			unsigned int climbs)
{
	const struct ds_trace *ds = &trace->ds;

	if (ds->end != ds->begin + ds->n * ds->size || ds->top < ds->begin || ds->top > ds->end)
		return selftest_fail(run, "the view is out of bounds");
	if (trace->wraps)
		return selftest_fail(run, "expected no wrap, but had %lu", trace->wraps);
	if (trace->gaps)
		return selftest_late(run, "expected no gap, but had %lu", trace->gaps);
	return ladder_check(run, ds->begin, (ds->top - ds->begin) / ds->size, climbs);
}

struct noirq_test {
	struct bts_tracer *tracer;
	struct bts_trace view;
	int err;
};

/* Of three climbs, only the second is traced. */
static void climb_and_release_noirq(void *argument)
{
	struct noirq_test *test = argument;
	struct bts_tracer *tracer = test->tracer;

	test->err = ds_suspend_bts_noirq(tracer) ?: ds_reset_bts(tracer);
	ladder_climb();
	test->err = test->err ?: ds_resume_bts_noirq(tracer);
	ladder_climb();
	test->err = test->err ?: ds_suspend_bts_noirq(tracer);
	ladder_climb();
	test->view = *ds_read_bts(tracer);
	test->err = test->err ?: ds_release_bts_noirq(tracer);
}

static int check_noirq(struct selftest_run *run, struct noirq_test *test)
{
	if (!test->err)
		return check_climbs(run, &test->view, 1);
	ds_release_bts(test->tracer);
	return selftest_fail(run, "a noirq call failed with %d", test->err);
}

static void try_from_elsewhere(void *argument)
{
	struct noirq_test *test = argument;

	if (ds_suspend_bts_noirq(test->tracer) != -EPERM ||
	    ds_resume_bts_noirq(test->tracer) != -EPERM ||
	    ds_release_bts_noirq(test->tracer) != -EPERM)
		test->err = -EIO;
}

static int cpu_noirq(struct selftest_run *run, void *buffer)
{
	unsigned int other = cpumask_any_but(cpu_online_mask, run->cpu);
	struct noirq_test test = {
		.tracer = ds_request_bts_cpu(run->cpu, buffer, BUFFER_SIZE, NULL, NO_THRESHOLD,
					     BTS_KERNEL),
	};

	if (IS_ERR(test.tracer))
		return refused(run, test.tracer);
	if (other < nr_cpu_ids)
		smp_call_function_single(other, try_from_elsewhere, &test, 1);
	if (test.err) {
		ds_release_bts(test.tracer);
		return selftest_fail(run, "a noirq call on CPU %u was not refused with -EPERM",
				     other);
	}
	if (smp_call_function_single(run->cpu, climb_and_release_noirq, &test, 1)) {
		ds_release_bts(test.tracer);
		return -ENODEV;
	}
	return check_noirq(run, &test);
}

int bts_ds_cpu_noirq(struct selftest_run *run)
{
	return with_buffer(run, cpu_noirq);
}

static int task_noirq(struct selftest_run *run, void *buffer)
{
	struct noirq_test test = { .tracer = trace_self(buffer, 0) };

	if (IS_ERR(test.tracer))
		return refused(run, test.tracer);
	local_irq_disable();
	climb_and_release_noirq(&test);
	local_irq_enable();
	return check_noirq(run, &test);
}

int bts_ds_task_noirq(struct selftest_run *run)
{
	return with_buffer(run, task_noirq);
}

static int check_timestamps(struct selftest_run *run, struct bts_tracer *tracer,
			    const struct bts_trace *trace)
{
	u64 expected = BTS_TASK_DEPARTS, clock = 0;
	struct bts_struct record;
	const void *at;

	for (at = trace->ds.begin; at < trace->ds.top; at += trace->ds.size) {
		if (trace->read(tracer, at, &record) != trace->ds.size)
			return selftest_fail(run, "a slot could not be read");
		if (record.qualifier == BTS_BRANCH)
			continue;
		if (record.qualifier != expected || record.variant.event.pid != current->pid ||
		    record.variant.event.clock < clock)
			return selftest_fail(run,
					     "expected event %llu of task %d, but found %llu of %d",
					     expected, current->pid, record.qualifier,
					     record.variant.event.pid);
		expected = expected == BTS_TASK_DEPARTS ? BTS_TASK_ARRIVES : BTS_TASK_DEPARTS;
		clock = record.variant.event.clock;
	}
	return clock ? 0 : selftest_fail(run, "a sleep left no timestamps");
}

static int task_across_a_sleep(struct selftest_run *run, void *buffer)
{
	struct bts_tracer *tracer = trace_self(buffer, BTS_TIMESTAMPS);
	const struct bts_trace *trace;
	int err;

	if (IS_ERR(tracer))
		return refused(run, tracer);
	ladder_climb();
	schedule_timeout_uninterruptible(1);
	ladder_climb();
	ds_suspend_bts(tracer);
	ladder_climb();
	ds_resume_bts(tracer);
	ladder_climb();
	ds_suspend_bts(tracer);

	trace = ds_read_bts(tracer);
	err = check_climbs(run, trace, 3) ?: check_timestamps(run, tracer, trace);
	ds_release_bts(tracer);
	return err;
}

int bts_ds_task(struct selftest_run *run)
{
	return with_buffer(run, task_across_a_sleep);
}

#define OVERFLOW_SLOTS		8192
#define OVERFLOW_THRESHOLD	4096

/* ds_selftest runs one case at a time. */
static unsigned int callbacks, early_callbacks;

static void count_callback(struct bts_tracer *tracer)
{
	const struct ds_trace *ds = &ds_read_bts(tracer)->ds;

	early_callbacks += ds->top < ds->ith;
	WRITE_ONCE(callbacks, callbacks + 1);
}

static int overflow_twice(struct selftest_run *run, void *buffer)
{
	const struct bts_trace *trace;
	struct bts_tracer *tracer;
	unsigned int round, i;
	int err = 0;

	callbacks = 0;
	early_callbacks = 0;
	tracer = ds_request_bts_task(current, buffer, OVERFLOW_SLOTS * RECORD_SIZE, count_callback,
				     OVERFLOW_THRESHOLD, BTS_KERNEL);
	if (IS_ERR(tracer))
		return refused(run, tracer);

	for (round = 1; round <= 2 && !err; round++) {
		for (i = 0; i < 2 * OVERFLOW_SLOTS / LADDER_BRANCHES; i++)
			ladder_climb();
		/* After a lost interrupt the hardware drops records, so drain it by reading. */
		for (; i && !ds_read_bts(tracer)->lost; i--)
			ladder_climb();
		ds_suspend_bts(tracer);
		trace = ds_read_bts(tracer);
		if (READ_ONCE(callbacks) != round || early_callbacks)
			err = selftest_fail(run,
					    "expected %u callbacks, but had %u, and %u were early",
					    round, callbacks, early_callbacks);
		else if (trace->ds.top != trace->ds.end || !trace->lost)
			err = selftest_fail(run, "a full buffer should stop and count its losses");
		else if (memchr_inv(trace->ds.end, 0, RECORD_SIZE))
			err = selftest_fail(run, "bytes after the buffer were written");
		ds_reset_bts(tracer);
		ds_resume_bts(tracer);
	}
	ds_release_bts(tracer);
	return err;
}

int bts_ds_overflow(struct selftest_run *run)
{
	return with_buffer(run, overflow_twice);
}

static int expect_error(struct selftest_run *run, struct bts_tracer *tracer, int expected,
			const char *what)
{
	int err = PTR_ERR_OR_ZERO(tracer);

	if (!err)
		ds_release_bts(tracer);
	return err == expected ? 0 : selftest_fail(run, "%s should give %d, but gave %d", what,
						   expected, err);
}

static struct bts_tracer *request_small(bool task, int cpu, void *base, size_t size, size_t th)
{
	return task ? ds_request_bts_task(current, base, size, NULL, th, BTS_KERNEL) :
		      ds_request_bts_cpu(cpu, base, size, NULL, th, BTS_KERNEL);
}

static int check_exclusion(struct selftest_run *run, void *buffer, bool task)
{
	struct bts_tracer *first = request_small(task, run->cpu, buffer, RECORD_SIZE, NO_THRESHOLD);
	void *spare = buffer + RECORD_SIZE;
	int err;

	if (IS_ERR(first))
		return refused(run, first);
	err = expect_error(run, request_small(task, run->cpu, spare, RECORD_SIZE, NO_THRESHOLD),
			   -EPERM, "a second tracer of one target") ?:
	      expect_error(run, request_small(!task, run->cpu, spare, RECORD_SIZE, NO_THRESHOLD),
			   -EPERM, "a task's tracer beside a CPU's");
	ds_release_bts(first);
	return err;
}

static int refusals(struct selftest_run *run, void *buffer)
{
	return expect_error(run, request_small(true, 0, NULL, RECORD_SIZE, NO_THRESHOLD),
			    -EINVAL, "a NULL buffer") ?:
	       expect_error(run, request_small(true, 0, buffer, RECORD_SIZE - 1, NO_THRESHOLD),
			    -EINVAL, "less than a record") ?:
	       expect_error(run, request_small(true, 0, buffer + 1, RECORD_SIZE, NO_THRESHOLD),
			    -EINVAL, "one unaligned record") ?:
	       expect_error(run, request_small(true, 0, buffer, 4 * RECORD_SIZE, 4),
			    -EINVAL, "a threshold of the whole buffer") ?:
	       check_exclusion(run, buffer, true) ?: check_exclusion(run, buffer, false);
}

int bts_ds_refusals(struct selftest_run *run)
{
	return with_buffer(run, refusals);
}
