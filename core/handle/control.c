// SPDX-License-Identifier: GPL-2.0
/* What a front end does with a tracer between its request and its release. */
#include <linux/sched.h>
#include <linux/smp.h>

#include "core/percpu/log.h"
#include "core/percpu/resident.h"

/* A trace that starts while its target runs must still say on which CPU, and in which task. */
static void log_start(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->cpu != DSTRACE_NOWHERE)
		dstrace_log_switch_in(tracer, current, DSTRACE_IN_STARTED, 0);
}

void dstrace_start(struct dstrace_tracer *tracer)
{
	if (dstrace_mark_started(tracer))
		dstrace_update(tracer, log_start, NULL);
}

void dstrace_stop(struct dstrace_tracer *tracer)
{
	WRITE_ONCE(tracer->started, false);
	dstrace_flush(tracer);
}

void dstrace_flush(struct dstrace_tracer *tracer)
{
	dstrace_update(tracer, NULL, NULL);
}

void dstrace_enter(struct dstrace_tracer *tracer)
{
	dstrace_cpu_lock();
	if (dstrace_arrive(tracer))
		dstrace_unit_start(tracer);
	dstrace_cpu_unlock();
}

/* Afterwards the sink has every record, and no NMI calls it. */
void dstrace_leave(struct dstrace_tracer *tracer)
{
	dstrace_cpu_lock();
	if (READ_ONCE(tracer->cpu) == smp_processor_id()) {
		dstrace_unit_stop(tracer);
		dstrace_depart(tracer);
	}
	dstrace_cpu_unlock();
}

static void describe(struct dstrace_tracer *tracer, void *argument)
{
	struct dstrace_ioc_status *status = argument;
	u32 size = status->size, id = status->id;
	unsigned int i;

	*status = tracer->status;
	status->size = size;
	status->id = id;
	status->unit = tracer->config.unit;
	status->flags |= dstrace_is_started(tracer) && !tracer->ended ? DSTRACE_STATUS_STARTED : 0;
	status->range_count = tracer->config.range_count;
	for (i = 0; i < status->range_count; i++) {
		status->ranges[i] = (struct dstrace_ioc_range) {
			.start	= dstrace_range_address(tracer, i),
			.size	= tracer->config.ranges[i].size,
			.flags	= tracer->config.ranges[i].stop ? DSTRACE_RANGE_STOP : 0,
		};
	}
}

/* Fills in all but what only the sink knows. */
void dstrace_get_status(struct dstrace_tracer *tracer, struct dstrace_ioc_status *status)
{
	dstrace_update(tracer, describe, status);
}
