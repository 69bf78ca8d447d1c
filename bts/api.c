// SPDX-License-Identifier: GPL-2.0
/* The ds_* calls for BTS, and the records in the caller's buffer. */
#include <linux/err.h>
#include <linux/export.h>
#include <linux/slab.h>

#include "ds/api.h"

#define SLOT_SIZE	sizeof(struct dstrace_bts_record)

/* The first field of a slot that holds an event: no code is at such an address. */
#define EVENT_ESCAPE	(~0xfULL)

struct bts_tracer {
	struct ds_tracer ds;
	struct bts_trace trace;
	bts_ovfl_callback_t ovfl;
};

static struct ds_tracer *base_of(struct bts_tracer *tracer)
{
	return tracer ? &tracer->ds : NULL;
}

static int write_record(struct bts_tracer *tracer, const struct bts_struct *in)
{
	struct dstrace_bts_record slot = {};

	switch (in->qualifier) {
	case BTS_INVALID:
		break;
	case BTS_BRANCH:
		slot.from = in->variant.lbr.from;
		slot.to = in->variant.lbr.to;
		break;
	case BTS_TASK_ARRIVES:
	case BTS_TASK_DEPARTS:
		slot.from = EVENT_ESCAPE | in->qualifier;
		slot.to = in->variant.event.clock;
		slot.flags = in->variant.event.pid;
		break;
	default:
		return -EINVAL;
	}
	ds_buffer_write(&tracer->ds.sink, &slot, sizeof(slot));
	return sizeof(slot);
}

static int read_record(struct bts_tracer *tracer, const void *at, struct bts_struct *out)
{
	const struct dstrace_bts_record *slot = at;
	const struct ds_trace *ds;

	if (!tracer)
		return -EINVAL;
	ds = &tracer->trace.ds;
	if (at < ds->begin || at >= ds->end || (at - ds->begin) % SLOT_SIZE)
		return -EINVAL;

	memset(out, 0, sizeof(*out));
	if (slot->from == (EVENT_ESCAPE | BTS_TASK_ARRIVES) ||
	    slot->from == (EVENT_ESCAPE | BTS_TASK_DEPARTS)) {
		out->qualifier = slot->from & ~EVENT_ESCAPE;
		out->variant.event.clock = slot->to;
		out->variant.event.pid = slot->flags;
	} else if (slot->from || slot->to) {
		out->qualifier = BTS_BRANCH;
		out->variant.lbr.from = (unsigned long)slot->from;
		out->variant.lbr.to = (unsigned long)slot->to;
	}
	return sizeof(*slot);
}

struct insertion {
	struct bts_tracer *tracer;
	const struct bts_struct *record;
	int result;
};

static void insert(struct dstrace_tracer *handle, void *argument)
{
	struct insertion *insertion = argument;

	insertion->result = write_record(insertion->tracer, insertion->record);
}

static int write_for_caller(struct bts_tracer *tracer, const struct bts_struct *in)
{
	struct insertion insertion = { tracer, in };

	if (!tracer)
		return -EINVAL;
	if (!dstrace_update(tracer->ds.sink.tracer, insert, &insertion))
		return -EPERM;
	return insertion.result;
}

static void write_switch(struct ds_tracer *ds, const struct dstrace_log_header *record)
{
	const struct dstrace_log_reason *detail = (const struct dstrace_log_reason *)record;
	struct bts_struct event = { .variant.event = { record->time, record->tid } };

	if (record->type == DSTRACE_LOG_SWITCH_OUT)
		event.qualifier = BTS_TASK_DEPARTS;
	else if (record->type == DSTRACE_LOG_SWITCH_IN && detail->reason != DSTRACE_IN_STARTED)
		event.qualifier = BTS_TASK_ARRIVES;
	else
		return;
	write_record(container_of(ds, struct bts_tracer, ds), &event);
}

static void call_back(struct ds_tracer *ds)
{
	struct bts_tracer *tracer = container_of(ds, struct bts_tracer, ds);

	tracer->ovfl(tracer);
}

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
	};
	struct bts_tracer *tracer = kzalloc(sizeof(*tracer), GFP_KERNEL);
	int err;

	if (!tracer)
		return ERR_PTR(-ENOMEM);
	tracer->ovfl = ovfl;
	tracer->trace.ds.flags = flags;
	tracer->trace.read = read_record;
	tracer->trace.write = write_for_caller;
	tracer->ds.view = &tracer->trace.ds;
	tracer->ds.ovfl = ovfl ? call_back : NULL;
	tracer->ds.log = write_switch;
	err = ds_tracer_start(&tracer->ds, &config, base, size, th);
	return err ? ERR_PTR(err) : tracer;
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
 *	for the interrupt's skid, or 1,300 with BTS_KERNEL or on a CPU that has no
 *	ring filter.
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

/**
 * ds_release_bts() - end a trace; the buffer is the caller's again
 * @tracer: the tracer, or NULL
 *
 * May sleep.
 */
void ds_release_bts(struct bts_tracer *tracer)
{
	ds_tracer_release(base_of(tracer));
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
	ds_tracer_suspend(base_of(tracer));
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
	ds_tracer_resume(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_resume_bts);

/**
 * ds_release_bts_noirq() - ds_release_bts(), also with interrupts off
 * @tracer: the tracer, or NULL
 *
 * Return: 0, or -EPERM unless called on the traced CPU or by the traced task.
 */
int ds_release_bts_noirq(struct bts_tracer *tracer)
{
	return ds_tracer_release_noirq(base_of(tracer));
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
	return ds_tracer_suspend_noirq(base_of(tracer));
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
	return ds_tracer_resume_noirq(base_of(tracer));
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
	dstrace_flush(tracer->ds.sink.tracer);
	tracer->trace.wraps = tracer->ds.wraps;
	tracer->trace.lost = tracer->ds.lost;
	tracer->trace.gaps = tracer->ds.gaps;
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
	return ds_tracer_reset(base_of(tracer));
}
EXPORT_SYMBOL_GPL(ds_reset_bts);
