// SPDX-License-Identifier: GPL-2.0
/* The ds_* calls for PEBS. Each does what the call for BTS in bts/api.c does. */
#include <linux/err.h>
#include <linux/export.h>
#include <linux/slab.h>

#include "ds/api.h"
#include "pebs/counter.h"

/* Some CPUs want a multiple of 64. */
#define DEFAULT_PERIOD	65536

/* The narrowest counter; a caller may or may not have set the bits above. */
#define COUNTER_BITS	GENMASK_ULL(39, 0)

struct pebs_tracer {
	struct ds_tracer ds;
	struct pebs_trace trace;
	pebs_ovfl_callback_t ovfl;
};

static struct ds_tracer *base_of(struct pebs_tracer *tracer)
{
	return tracer ? &tracer->ds : NULL;
}

static void call_back(struct ds_tracer *ds)
{
	struct pebs_tracer *tracer = container_of(ds, struct pebs_tracer, ds);

	tracer->ovfl(tracer);
}

static struct pebs_tracer *request(struct task_struct *task, int cpu, void *base, size_t size,
				   pebs_ovfl_callback_t ovfl, size_t th, unsigned int flags)
{
	struct dstrace_config config = {
		.unit		= DSTRACE_UNIT_PEBS,
		.task		= task,
		.cpu		= cpu,
		.user		= (flags & BTS_USER) || !(flags & BTS_KERNEL),
		.kernel		= (flags & BTS_KERNEL) || !(flags & BTS_USER),
		.event		= dstrace_pebs_event(DSTRACE_EVENT_INSTRUCTIONS),
		.sample_period	= DEFAULT_PERIOD,
	};
	struct pebs_tracer *tracer = kzalloc(sizeof(*tracer), GFP_KERNEL);
	int err;

	if (!tracer)
		return ERR_PTR(-ENOMEM);
	tracer->ovfl = ovfl;
	tracer->trace.ds.flags = flags;
	tracer->trace.counters = 1;
	tracer->trace.counter_reset[0] = -(u64)DEFAULT_PERIOD;
	tracer->ds.view = &tracer->trace.ds;
	tracer->ds.ovfl = ovfl ? call_back : NULL;
	err = ds_tracer_start(&tracer->ds, &config, base, size, th);
	return err ? ERR_PTR(err) : tracer;
}

/**
 * ds_request_pebs_task() - sample a task's instructions into the caller's buffer
 * @task: as for ds_request_bts_task()
 * @base: likewise
 * @size: likewise
 * @ovfl: likewise
 * @th: likewise; records come in batches of up to 64 KiB
 * @flags: BTS_KERNEL, BTS_USER; neither means both
 *
 * One instruction in 65,536 is sampled until ds_set_pebs_reset() says otherwise.
 *
 * Return: as ds_request_bts_task().
 */
struct pebs_tracer *ds_request_pebs_task(struct task_struct *task, void *base, size_t size,
					 pebs_ovfl_callback_t ovfl, size_t th, unsigned int flags)
{
	return task ? request(task, -1, base, size, ovfl, th, flags) : ERR_PTR(-EINVAL);
}
EXPORT_SYMBOL_GPL(ds_request_pebs_task);

struct pebs_tracer *ds_request_pebs_cpu(int cpu, void *base, size_t size,
					pebs_ovfl_callback_t ovfl, size_t th, unsigned int flags)
{
	return request(NULL, cpu, base, size, ovfl, th, flags);
}
EXPORT_SYMBOL_GPL(ds_request_pebs_cpu);

void ds_release_pebs(struct pebs_tracer *tracer)
{
	ds_tracer_release(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_release_pebs);

void ds_suspend_pebs(struct pebs_tracer *tracer)
{
	ds_tracer_suspend(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_suspend_pebs);

void ds_resume_pebs(struct pebs_tracer *tracer)
{
	ds_tracer_resume(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_resume_pebs);

int ds_release_pebs_noirq(struct pebs_tracer *tracer)
{
	return ds_tracer_release_noirq(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_release_pebs_noirq);

int ds_suspend_pebs_noirq(struct pebs_tracer *tracer)
{
	return ds_tracer_suspend_noirq(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_suspend_pebs_noirq);

int ds_resume_pebs_noirq(struct pebs_tracer *tracer)
{
	return ds_tracer_resume_noirq(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_resume_pebs_noirq);

int ds_reset_pebs(struct pebs_tracer *tracer)
{
	return ds_tracer_reset(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_reset_pebs);

const struct pebs_trace *ds_read_pebs(struct pebs_tracer *tracer)
{
	if (!tracer)
		return NULL;
	dstrace_flush(tracer->ds.sink.tracer);
	tracer->trace.wraps = tracer->ds.wraps;
	tracer->trace.lost = tracer->ds.lost;
	tracer->trace.gaps = tracer->ds.gaps;
	return &tracer->trace;
}
EXPORT_SYMBOL_GPL(ds_read_pebs);

/**
 * ds_set_pebs_reset() - set what a counter starts from after each sample
 * @tracer: the tracer
 * @counter: below the view's counters
 * @value: minus the period
 *
 * May sleep.
 *
 * Return: 0, or -EINVAL for NULL, a counter out of range or an impossible period.
 */
int ds_set_pebs_reset(struct pebs_tracer *tracer, unsigned int counter, u64 value)
{
	int err;

	if (!tracer || counter >= tracer->trace.counters)
		return -EINVAL;
	err = dstrace_pebs_set_period(tracer->ds.sink.tracer, -value & COUNTER_BITS);
	if (!err)
		tracer->trace.counter_reset[counter] = value;
	return err;
}
EXPORT_SYMBOL_GPL(ds_set_pebs_reset);
