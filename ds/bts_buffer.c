// SPDX-License-Identifier: GPL-2.0
/*
 * The sink behind the ds_* calls: the caller's buffer, filled as the hardware
 * would fill it. Without a callback it is circular. With one it stops at its
 * end, and what does not fit is counted.
 */
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "ds/bts_buffer.h"

#define SLOT_SIZE	sizeof(struct dstrace_bts_record)

/* The first field of a slot that holds an event: no code is at such an address. */
#define EVENT_ESCAPE	(~0xfULL)

static struct bts_tracer *tracer_of(struct dstrace_sink *sink)
{
	return container_of(sink, struct bts_tracer, sink);
}

static void *callback_position(const struct ds_trace *ds)
{
	return min(ds->ith, ds->end);
}

static void buffer_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct bts_tracer *tracer = tracer_of(sink);
	struct bts_trace *trace = &tracer->trace;
	void *top = READ_ONCE(trace->ds.top);

	while (size && top < trace->ds.end) {
		size_t part = min_t(size_t, size, trace->ds.end - top);

		memcpy(top, records, part);
		records += part;
		size -= part;
		top += part;
		if (top == trace->ds.end && !tracer->ovfl) {
			top = trace->ds.begin;
			trace->wraps++;
		}
	}
	WRITE_ONCE(trace->ds.top, top);

	if (size) {
		trace->lost += size / SLOT_SIZE;
		trace->gaps++;
	}
	if (tracer->ovfl && !tracer->overflowed && top >= callback_position(&trace->ds)) {
		tracer->overflowed = true;
		WRITE_ONCE(tracer->call_back, true);
		dstrace_notify(sink->tracer);
	}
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
	buffer_write(&tracer->sink, &slot, sizeof(slot));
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
		out->variant.lbr.from = slot->from;
		out->variant.lbr.to = slot->to;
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
	return dstrace_update(tracer->sink.tracer, insert, &insertion) ? insertion.result : -EPERM;
}

static void buffer_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	struct dstrace_log_reason *detail = (struct dstrace_log_reason *)record;
	struct bts_struct event = { .variant.event = { record->time, record->tid } };
	struct bts_tracer *tracer = tracer_of(sink);

	if (record->type == DSTRACE_LOG_GAP) {
		tracer->trace.lost += detail->value;
		tracer->trace.gaps++;
	} else if (record->type == DSTRACE_LOG_SWITCH_OUT) {
		event.qualifier = BTS_TASK_DEPARTS;
		write_record(tracer, &event);
	} else if (record->type == DSTRACE_LOG_SWITCH_IN && detail->reason != DSTRACE_IN_STARTED) {
		event.qualifier = BTS_TASK_ARRIVES;
		write_record(tracer, &event);
	}
}

/* The room for skid is the caller's to leave, with its threshold. */
static size_t buffer_budget(struct dstrace_sink *sink, size_t skid)
{
	struct bts_tracer *tracer = tracer_of(sink);
	const struct ds_trace *ds = &tracer->trace.ds;

	if (READ_ONCE(tracer->call_back))
		dstrace_notify(sink->tracer);
	if (!tracer->ovfl || tracer->overflowed)
		return SIZE_MAX;
	return max_t(ssize_t, callback_position(ds) - READ_ONCE(ds->top), 0);
}

/* A traced callback could make records faster than it reads them. */
static void buffer_notify(struct dstrace_sink *sink)
{
	struct bts_tracer *tracer = tracer_of(sink);

	/*
	 * A task that has left this CPU could run elsewhere, unrecorded, during
	 * the callback. Its next start asks for the budget, which notifies again.
	 */
	if (!dstrace_target_waits(sink->tracer))
		return;
	if (!xchg(&tracer->call_back, false) || READ_ONCE(tracer->released))
		return;
	dstrace_stop(sink->tracer);
	tracer->ovfl(tracer);
	if (!READ_ONCE(tracer->suspended))
		dstrace_start(sink->tracer);
	/* A suspend on another CPU may have come between the test and the start. */
	smp_mb();
	if (READ_ONCE(tracer->suspended))
		dstrace_stop(sink->tracer);
}

static const struct dstrace_sink_ops buffer_ops = {
	.write	= buffer_write,
	.log	= buffer_log,
	.budget	= buffer_budget,
	.notify	= buffer_notify,
};

void ds_bts_buffer_rewind(struct dstrace_tracer *handle, void *argument)
{
	struct bts_tracer *tracer = argument;

	WRITE_ONCE(tracer->trace.ds.top, tracer->trace.ds.begin);
	tracer->trace.wraps = 0;
	tracer->trace.lost = 0;
	tracer->trace.gaps = 0;
	tracer->overflowed = false;
}

int ds_bts_buffer_init(struct bts_tracer *tracer, void *base, size_t size, size_t th)
{
	struct ds_trace *ds = &tracer->trace.ds;
	void *begin = PTR_ALIGN(base, 8);

	if (!base || size < SLOT_SIZE + (begin == base ? 0 : 8))
		return -EINVAL;
	ds->size = SLOT_SIZE;
	ds->n = (size - (begin - base)) / SLOT_SIZE;
	if (th != (size_t)-1 && (th > ds->n || th * SLOT_SIZE >= size))
		return -EINVAL;

	ds->begin = begin;
	ds->top = begin;
	ds->end = begin + ds->n * SLOT_SIZE;
	ds->ith = th == (size_t)-1 ? ds->end + SLOT_SIZE : ds->end - th * SLOT_SIZE;
	tracer->trace.read = read_record;
	tracer->trace.write = write_for_caller;
	tracer->sink.ops = &buffer_ops;
	return 0;
}
