// SPDX-License-Identifier: GPL-2.0
/* The ds_* calls for BTS: a thin layer over the tracer handle. */
#include <linux/err.h>
#include <linux/export.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "ds/bts_buffer.h"

/* Bounds the delay of a noirq call from another CPU. */
#define DRAIN_PERIOD_NS	(10 * NSEC_PER_MSEC)

static struct bts_tracer *request(struct task_struct *task, int cpu, void *base, size_t size,
				  bts_ovfl_callback_t ovfl, size_t th, unsigned int flags)
{
	struct dstrace_config config = {
		.unit		= DSTRACE_UNIT_BTS,
		.task		= task,
		.cpu		= cpu,
		.user		= flags & BTS_USER,
		.kernel		= flags & BTS_KERNEL,
		.switches	= task && (flags & BTS_TIMESTAMPS),
		.period_ns	= DRAIN_PERIOD_NS,
	};
	struct bts_tracer *tracer = kzalloc(sizeof(*tracer), GFP_KERNEL);
	int err;

	if (!tracer)
		return ERR_PTR(-ENOMEM);
	tracer->ovfl = ovfl;
	tracer->trace.ds.flags = flags;

	err = dstrace_available(DSTRACE_UNIT_BTS, task, NULL) ?:
	      ds_bts_buffer_init(tracer, base, size, th) ?:
	      PTR_ERR_OR_ZERO(dstrace_request(&config, &tracer->sink, NULL));
	if (err) {
		kfree(tracer);
		return ERR_PTR(err == -EADDRINUSE ? -EPERM : err);
	}
	dstrace_start(tracer->sink.tracer);
	return tracer;
}

/**
 * ds_request_bts_task() - trace a task into the caller's buffer
 * @task: the task; the caller checks that it may trace it
 * @base: the buffer, which must stay until the release; rounded up to 8 bytes
 * @size: its size in bytes; rounded down to whole records
 * @ovfl: NULL for a circular buffer. Otherwise the buffer stops at its end, and
 *	this is called at the threshold, once until the next ds_reset_bts(). It
 *	runs with the tracer suspended, in a hard interrupt of the target (so not
 *	before a sleeping task wakes), and may use the noirq calls, ds_read_bts()
 *	and ds_reset_bts().
 * @th: the threshold, in records before the end; (size_t)-1 for none. Leave 200
 *	for the interrupt's skid, or 1,300 with BTS_KERNEL.
 * @flags: BTS_KERNEL, BTS_USER, BTS_TIMESTAMPS
 *
 * May sleep.
 *
 * Return: a running tracer, or -EPERM while a CPU is traced, -ENOMEM,
 * -EOPNOTSUPP if BTS is absent or failed its selftest, -EINVAL for a buffer
 * that holds no record or no threshold, -EPERM if @task has a tracer, -EBUSY
 * while perf holds the hardware, -ESRCH if @task has exited.
 */
struct bts_tracer *ds_request_bts_task(struct task_struct *task, void *base, size_t size,
				       bts_ovfl_callback_t ovfl, size_t th, unsigned int flags)
{
	return task ? request(task, -1, base, size, ovfl, th, flags) : ERR_PTR(-EINVAL);
}
EXPORT_SYMBOL_GPL(ds_request_bts_task);

/**
 * ds_request_bts_cpu() - trace a CPU into the caller's buffer
 * @cpu: the CPU
 * @base: as for ds_request_bts_task()
 * @size: likewise
 * @ovfl: likewise
 * @th: likewise
 * @flags: BTS_KERNEL, BTS_USER
 *
 * Return: as ds_request_bts_task(), with -EPERM while a task is traced or if
 * @cpu has a tracer, and -ENODEV if it is offline.
 */
struct bts_tracer *ds_request_bts_cpu(int cpu, void *base, size_t size,
				      bts_ovfl_callback_t ovfl, size_t th, unsigned int flags)
{
	return request(NULL, cpu, base, size, ovfl, th, flags);
}
EXPORT_SYMBOL_GPL(ds_request_bts_cpu);

static void free_tracer(struct dstrace_sink *sink)
{
	kfree(container_of(sink, struct bts_tracer, sink));
}

/**
 * ds_release_bts() - end a trace; the buffer is the caller's again
 * @tracer: the tracer, or NULL
 *
 * May sleep.
 */
void ds_release_bts(struct bts_tracer *tracer)
{
	if (!tracer)
		return;
	WRITE_ONCE(tracer->released, true);
	dstrace_release(tracer->sink.tracer);
	free_tracer(&tracer->sink);
}
EXPORT_SYMBOL_GPL(ds_release_bts);

/**
 * ds_suspend_bts() - stop recording; the buffer then has every record
 * @tracer: the tracer, or NULL
 *
 * Needs interrupts on.
 */
void ds_suspend_bts(struct bts_tracer *tracer)
{
	if (!tracer)
		return;
	/* Pairs with the barrier in buffer_notify(). */
	smp_store_mb(tracer->suspended, true);
	dstrace_stop(tracer->sink.tracer);
}
EXPORT_SYMBOL_GPL(ds_suspend_bts);

/**
 * ds_resume_bts() - go on recording
 * @tracer: the tracer, or NULL
 *
 * Needs interrupts on.
 */
void ds_resume_bts(struct bts_tracer *tracer)
{
	if (!tracer)
		return;
	WRITE_ONCE(tracer->suspended, false);
	dstrace_start(tracer->sink.tracer);
}
EXPORT_SYMBOL_GPL(ds_resume_bts);

static int call_noirq(struct bts_tracer *tracer, void (*call)(struct bts_tracer *), bool own_task)
{
	const struct dstrace_config *config;
	unsigned long flags;
	bool allowed;

	if (!tracer)
		return 0;
	config = dstrace_config_of(tracer->sink.tracer);

	local_irq_save(flags);
	if (config->task)
		allowed = !own_task || config->task == current;
	else
		allowed = config->cpu == smp_processor_id();
	if (allowed)
		call(tracer);
	local_irq_restore(flags);
	return allowed ? 0 : -EPERM;
}

static void release_atomic(struct bts_tracer *tracer)
{
	WRITE_ONCE(tracer->released, true);
	dstrace_release_atomic(tracer->sink.tracer, free_tracer);
}

/**
 * ds_release_bts_noirq() - ds_release_bts(), also with interrupts off
 * @tracer: the tracer, or NULL
 *
 * Return: 0, or -EPERM unless called on the traced CPU or by the traced task.
 */
int ds_release_bts_noirq(struct bts_tracer *tracer)
{
	return call_noirq(tracer, release_atomic, true);
}
EXPORT_SYMBOL_GPL(ds_release_bts_noirq);

/**
 * ds_suspend_bts_noirq() - ds_suspend_bts(), also with interrupts off
 * @tracer: the tracer, or NULL
 *
 * A task that is running on another CPU stops recording within 10 ms.
 *
 * Return: 0, or -EPERM for a CPU's tracer on another CPU.
 */
int ds_suspend_bts_noirq(struct bts_tracer *tracer)
{
	return call_noirq(tracer, ds_suspend_bts, false);
}
EXPORT_SYMBOL_GPL(ds_suspend_bts_noirq);

/**
 * ds_resume_bts_noirq() - ds_resume_bts(), also with interrupts off
 * @tracer: the tracer, or NULL
 *
 * A task that is running on another CPU is recorded from its next switch.
 *
 * Return: 0, or -EPERM for a CPU's tracer on another CPU.
 */
int ds_resume_bts_noirq(struct bts_tracer *tracer)
{
	return call_noirq(tracer, ds_resume_bts, false);
}
EXPORT_SYMBOL_GPL(ds_resume_bts_noirq);

/**
 * ds_read_bts() - bring the buffer up to date, and describe it
 * @tracer: the tracer, or NULL
 *
 * Return: a view that is stable while the tracer is suspended or its task is
 * off the CPU; NULL for NULL.
 */
const struct bts_trace *ds_read_bts(struct bts_tracer *tracer)
{
	if (!tracer)
		return NULL;
	dstrace_flush(tracer->sink.tracer);
	return &tracer->trace;
}
EXPORT_SYMBOL_GPL(ds_read_bts);

/**
 * ds_reset_bts() - rewind the buffer, without clearing it
 * @tracer: the tracer
 *
 * Return: 0; -EINVAL for NULL; -EPERM with interrupts off while the target is
 * running on another CPU.
 */
int ds_reset_bts(struct bts_tracer *tracer)
{
	if (!tracer)
		return -EINVAL;
	return dstrace_update(tracer->sink.tracer, ds_bts_buffer_rewind, tracer) ? 0 : -EPERM;
}
EXPORT_SYMBOL_GPL(ds_reset_bts);
