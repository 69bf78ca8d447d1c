// SPDX-License-Identifier: GPL-2.0
/*
 * The sink behind the ds_* calls: the caller's buffer, filled as the hardware
 * would fill it. Without a callback it is circular. With one it stops at its
 * end, and what does not fit is counted.
 */
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/percpu/tracepoints.h"
#include "ds/buffer.h"

static struct ds_tracer *tracer_of(struct dstrace_sink *sink)
{
	return container_of(sink, struct ds_tracer, sink);
}

static void *callback_position(const struct ds_trace *ds)
{
	return min(ds->ith, ds->end);
}

void ds_buffer_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct ds_tracer *tracer = tracer_of(sink);
	struct ds_trace *ds = tracer->view;
	void *top = READ_ONCE(ds->top);

	while (size && top < ds->end) {
		size_t part = min_t(size_t, size, ds->end - top);

		memcpy(top, records, part);
		records += part;
		size -= part;
		top += part;
		if (top == ds->end && !tracer->ovfl) {
			top = ds->begin;
			tracer->wraps++;
		}
	}
	WRITE_ONCE(ds->top, top);

	if (size) {
		tracer->lost += size / ds->size;
		tracer->gaps++;
		trace_dstrace_gap(sink->tracer, DSTRACE_GAP_RING_FULL, size / ds->size);
	}
	if (tracer->ovfl && !tracer->overflowed && top >= callback_position(ds)) {
		tracer->overflowed = true;
		WRITE_ONCE(tracer->call_back, true);
		dstrace_notify(sink->tracer);
	}
}

static void buffer_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	struct ds_tracer *tracer = tracer_of(sink);

	if (record->type == DSTRACE_LOG_GAP) {
		tracer->lost += ((struct dstrace_log_reason *)record)->value;
		tracer->gaps++;
	} else if (tracer->log) {
		tracer->log(tracer, record);
	}
}

static void buffer_starting(struct dstrace_sink *sink)
{
	if (READ_ONCE(tracer_of(sink)->call_back))
		dstrace_notify(sink->tracer);
}

/* The room for skid is the caller's to leave, with its threshold. */
static size_t buffer_budget(struct dstrace_sink *sink, size_t skid)
{
	struct ds_tracer *tracer = tracer_of(sink);
	const struct ds_trace *ds = tracer->view;

	if (!tracer->ovfl || tracer->overflowed)
		return SIZE_MAX;
	return max_t(ssize_t, callback_position(ds) - READ_ONCE(ds->top), 0);
}

/*
 * Calls the overflow callback with the tracer stopped: if it were traced, it could make records
 * faster than it reads them.
 */
static void buffer_notify(struct dstrace_sink *sink)
{
	struct ds_tracer *tracer = tracer_of(sink);

	/*
	 * A task that has left this CPU could run elsewhere, unrecorded, during
	 * the callback. Its next start notifies again.
	 */
	if (!dstrace_target_waits(sink->tracer))
		return;
	if (!xchg(&tracer->call_back, false) || READ_ONCE(tracer->released))
		return;
	dstrace_stop(sink->tracer);
	tracer->ovfl(tracer);
	if (!READ_ONCE(tracer->suspended))
		dstrace_start(sink->tracer);
	/*
	 * Pairs with the barrier in ds_tracer_suspend(), which may have run meanwhile:
	 *
	 *	this CPU			another CPU
	 *	reads suspended: false
	 *					sets suspended, and calls dstrace_stop()
	 *	calls dstrace_start()
	 */
	smp_mb();
	if (READ_ONCE(tracer->suspended))
		dstrace_stop(sink->tracer);
}

static const struct dstrace_sink_ops buffer_ops = {
	.write	= ds_buffer_write,
	.log	= buffer_log,
	.budget	= buffer_budget,
	.starting = buffer_starting,
	.notify	= buffer_notify,
};

void ds_buffer_rewind(struct dstrace_tracer *handle, void *argument)
{
	struct ds_tracer *tracer = argument;

	WRITE_ONCE(tracer->view->top, tracer->view->begin);
	tracer->wraps = 0;
	tracer->lost = 0;
	tracer->gaps = 0;
	tracer->overflowed = false;
	dstrace_forget_gaps(handle);
}

int ds_buffer_init(struct ds_tracer *tracer, size_t record_size, void *base, size_t size,
		   size_t th)
{
	struct ds_trace *ds = tracer->view;
	void *begin = PTR_ALIGN(base, 8);

	if (!base || size < record_size + (begin == base ? 0 : 8))
		return -EINVAL;
	ds->size = record_size;
	ds->n = (size - (begin - base)) / record_size;
	if (th != (size_t)-1 && (th > ds->n || th * record_size >= size))
		return -EINVAL;

	ds->begin = begin;
	ds->top = begin;
	ds->end = begin + ds->n * record_size;
	ds->ith = th == (size_t)-1 ? ds->end + record_size : ds->end - th * record_size;
	tracer->sink.ops = &buffer_ops;
	return 0;
}
