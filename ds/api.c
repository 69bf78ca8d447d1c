// SPDX-License-Identifier: GPL-2.0
/* The ds_* calls, whatever the backend: a thin layer over the tracer handle. */
#include <linux/err.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/base/backend.h"
#include "ds/api.h"

/* Bounds the delay of a noirq call from another CPU. */
#define DRAIN_PERIOD_NS	(10 * NSEC_PER_MSEC)

/* @tracer is from kzalloc(), with its view and callbacks set; it is freed on failure. */
int ds_tracer_start(struct ds_tracer *tracer, struct dstrace_config *config, void *base,
		    size_t size, size_t th)
{
	int err;

	config->period_ns = DRAIN_PERIOD_NS;
	err = dstrace_available(config->unit, config->task, NULL) ?:
	      ds_buffer_init(tracer, dstrace_backend_of(config->unit)->record_size, base, size,
			     th) ?:
	      PTR_ERR_OR_ZERO(dstrace_request(config, &tracer->sink, NULL));
	if (err) {
		kfree(tracer);
		return err == -EADDRINUSE ? -EPERM : err;
	}
	dstrace_start(tracer->sink.tracer);
	return 0;
}

static void free_tracer(struct dstrace_sink *sink)
{
	kfree(container_of(sink, struct ds_tracer, sink));
}

void ds_tracer_release(struct ds_tracer *tracer)
{
	if (!tracer)
		return;
	WRITE_ONCE(tracer->released, true);
	dstrace_release(tracer->sink.tracer);
	free_tracer(&tracer->sink);
}

void ds_tracer_suspend(struct ds_tracer *tracer)
{
	if (!tracer)
		return;
	/* Pairs with the barrier in buffer_notify(). */
	smp_store_mb(tracer->suspended, true);
	dstrace_stop(tracer->sink.tracer);
}

void ds_tracer_resume(struct ds_tracer *tracer)
{
	if (!tracer)
		return;
	WRITE_ONCE(tracer->suspended, false);
	dstrace_start(tracer->sink.tracer);
}

static int call_noirq(struct ds_tracer *tracer, void (*call)(struct ds_tracer *), bool only_current)
{
	const struct dstrace_config *config;
	unsigned long flags;
	bool allowed;

	if (!tracer)
		return 0;
	config = dstrace_config_of(tracer->sink.tracer);

	local_irq_save(flags);
	if (config->task)
		allowed = !only_current || config->task == current;
	else
		allowed = config->cpu == smp_processor_id();
	if (allowed)
		call(tracer);
	local_irq_restore(flags);
	return allowed ? 0 : -EPERM;
}

static void release_atomic(struct ds_tracer *tracer)
{
	WRITE_ONCE(tracer->released, true);
	dstrace_release_atomic(tracer->sink.tracer, free_tracer);
}

int ds_tracer_release_noirq(struct ds_tracer *tracer)
{
	return call_noirq(tracer, release_atomic, true);
}

int ds_tracer_suspend_noirq(struct ds_tracer *tracer)
{
	return call_noirq(tracer, ds_tracer_suspend, false);
}

int ds_tracer_resume_noirq(struct ds_tracer *tracer)
{
	return call_noirq(tracer, ds_tracer_resume, false);
}

int ds_tracer_reset(struct ds_tracer *tracer)
{
	if (!tracer)
		return -EINVAL;
	return dstrace_update(tracer->sink.tracer, ds_buffer_rewind, tracer) ? 0 : -EPERM;
}
