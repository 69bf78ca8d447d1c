// SPDX-License-Identifier: GPL-2.0
/* The operations on a tracer that involve neither its unit nor its CPU. */
#include <linux/smp.h>

#include "core/percpu/tracer.h"

const struct dstrace_config *dstrace_config_of(const struct dstrace_tracer *tracer)
{
	return &tracer->config;
}

bool dstrace_is_started(const struct dstrace_tracer *tracer)
{
	return READ_ONCE(tracer->started);
}

/* False if it was started already. */
bool dstrace_mark_started(struct dstrace_tracer *tracer)
{
	if (dstrace_is_started(tracer))
		return false;
	WRITE_ONCE(tracer->starts, tracer->starts + 1);
	WRITE_ONCE(tracer->started, true);
	return true;
}

void dstrace_forget_gaps(struct dstrace_tracer *tracer)
{
	tracer->blocked = false;
	WRITE_ONCE(tracer->starts, tracer->starts + 1);
}

bool dstrace_target_waits(const struct dstrace_tracer *tracer)
{
	int cpu = READ_ONCE(tracer->cpu);

	return cpu == smp_processor_id() || (cpu == DSTRACE_NOWHERE && READ_ONCE(tracer->ended));
}

/* Where range @index begins now, or 0. */
u64 dstrace_range_address(const struct dstrace_tracer *tracer, unsigned int index)
{
	const struct dstrace_range *range = &tracer->config.ranges[index];

	return range->in_file ? READ_ONCE(tracer->range_addresses[index]) : range->start;
}

/* The caller has counted this call in @tracer->notifications. */
void dstrace_call_notify(struct dstrace_tracer *tracer)
{
	tracer->sink->ops->notify(tracer->sink);
	/* Pairs with the acquire in dstrace_resident_destroy(). RCU keeps the irq_work. */
	atomic_dec_return_release(&tracer->notifications);
}
