// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping a tracer's unit through its backend, and logging a gap if it cannot run.
 * The caller is on the tracer's CPU, and holds dstrace_cpu_lock() or is that CPU's NMI handler.
 */
#include "core/percpu/log.h"
#include "core/percpu/pmi.h"
#include "core/percpu/unit.h"

static bool starts_forbidden;

/*
 * Set while another kernel is about to take over. Neither kexec nor the restoring of a
 * hibernation image stops a running unit, which would then write into that kernel's memory.
 */
void dstrace_forbid_starts(bool forbidden)
{
	WRITE_ONCE(starts_forbidden, forbidden);
}

/*
 * Logs a gap, once until the unit next starts. @err is -ENOSPC if the sink is full, -EOVERFLOW if
 * the unit's buffer is, -ESHUTDOWN if another kernel is about to take over, and anything else if
 * someone else has the unit.
 */
void dstrace_block(struct dstrace_tracer *tracer, int err)
{
	enum dstrace_gap_reason reason = DSTRACE_GAP_BUSY;

	if (err == -ENOSPC)
		reason = DSTRACE_GAP_RING_FULL;
	else if (err == -EOVERFLOW)
		reason = DSTRACE_GAP_OVERFLOW;
	else if (err == -ESHUTDOWN)
		reason = DSTRACE_GAP_OFFLINE;
	if (!tracer->blocked)
		dstrace_log_gap(tracer, reason, 0);
	tracer->blocked = true;
}

void dstrace_halt(struct dstrace_tracer *tracer, enum dstrace_gap_reason reason)
{
	dstrace_log_gap(tracer, reason, 0);
	WRITE_ONCE(tracer->started, false);
}

int dstrace_unit_try_start(struct dstrace_tracer *tracer)
{
	struct dstrace_sink *sink = tracer->sink;
	int err;

	if (READ_ONCE(starts_forbidden))
		return -ESHUTDOWN;
	if (sink->ops->starting)
		sink->ops->starting(sink);
	err = tracer->backend->start(tracer);
	if (!err) {
		tracer->running = true;
		tracer->blocked = false;
	}
	return err;
}

void dstrace_start_or_block(struct dstrace_tracer *tracer)
{
	int err = dstrace_wants_to_run(tracer) ? dstrace_unit_try_start(tracer) : 0;

	if (err)
		dstrace_block(tracer, err);
}

/* Stops and drains the unit. Afterwards the sink has every record. */
void dstrace_unit_stop(struct dstrace_tracer *tracer)
{
	if (!tracer->running)
		return;
	tracer->backend->stop(tracer);
	tracer->running = false;
	if (tracer->backend->drain(tracer))
		dstrace_expect_pmi();
}
