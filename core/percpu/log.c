// SPDX-License-Identifier: GPL-2.0
/* Log records: what happened around the trace, dated and handed to the sink. */
#include <linux/pid_namespace.h>
#include <linux/timekeeping.h>
#include <asm/tsc.h>

#include "core/percpu/log.h"
#include "core/percpu/tracepoints.h"
#include "core/percpu/tracer.h"

/* -1 for a task that is dead or outside the namespace; 0 is the idle task. */
s32 dstrace_log_id(const struct dstrace_tracer *tracer, struct task_struct *task,
		   enum pid_type type)
{
	if (is_idle_task(task))
		return 0;
	return __task_pid_nr_ns(task, type, tracer->config.pid_ns ?: &init_pid_ns) ?: -1;
}

/* A NULL task is the tracer's own, or the one that its CPU is running. */
void dstrace_log_stamp(const struct dstrace_tracer *tracer, struct task_struct *task,
		       struct dstrace_log_header *record)
{
	task = task ?: tracer->config.task;
	if (!task && tracer->cpu != DSTRACE_NOWHERE)
		task = current;

	record->pid = task ? dstrace_log_id(tracer, task, PIDTYPE_TGID) : -1;
	record->tid = task ? dstrace_log_id(tracer, task, PIDTYPE_PID) : -1;
	record->cpu = tracer->config.task ? task_cpu(task) : tracer->config.cpu;
	record->time = ktime_get_mono_fast_ns();
}

void dstrace_log(struct dstrace_tracer *tracer, struct task_struct *task,
		 struct dstrace_log_header *record)
{
	dstrace_log_stamp(tracer, task, record);
	tracer->sink->ops->log(tracer->sink, record);
}

/* Returns the reason that was logged: the sink may have replaced it with a more exact one. */
static u32 log_reason(struct dstrace_tracer *tracer, struct task_struct *task,
		      enum dstrace_log_type type, u32 reason, u64 value)
{
	struct dstrace_log_reason record = {
		.header	= { .type = type, .size = sizeof(record) },
		.reason	= reason,
		.value	= value,
	};

	dstrace_log(tracer, task, &record.header);
	return record.reason;
}

void dstrace_log_begin(struct dstrace_tracer *tracer)
{
	struct dstrace_log_begin record = {
		.header		= { .type = DSTRACE_LOG_BEGIN, .size = sizeof(record) },
		.tsc_khz	= tsc_khz,
	};
	unsigned long flags;

	if (tracer->config.task)
		get_task_comm(record.name, tracer->config.task);

	/* Nothing may come between the two clocks. */
	local_irq_save(flags);
	record.tsc = rdtsc_ordered();
	dstrace_log(tracer, NULL, &record.header);
	local_irq_restore(flags);
}

void dstrace_log_end(struct dstrace_tracer *tracer, enum dstrace_end_reason reason)
{
	log_reason(tracer, NULL, DSTRACE_LOG_END, reason, 0);
}

/* Logs only a time, which tells the reader that the data so far is no later than that. */
void dstrace_log_mark(struct dstrace_tracer *tracer)
{
	struct dstrace_log_header record = { .type = DSTRACE_LOG_MARK, .size = sizeof(record) };

	dstrace_log(tracer, NULL, &record);
}

void dstrace_log_gap(struct dstrace_tracer *tracer, enum dstrace_gap_reason reason, u64 lost)
{
	log_reason(tracer, NULL, DSTRACE_LOG_GAP, reason, lost);
	trace_dstrace_gap(tracer, reason, lost);
}

static bool logs_switches(const struct dstrace_tracer *tracer)
{
	return tracer->config.switches && dstrace_is_started(tracer) && !tracer->config.held;
}

void dstrace_log_switch_in(struct dstrace_tracer *tracer, struct task_struct *task,
			   enum dstrace_in_reason reason, u64 wait_ns)
{
	if (!logs_switches(tracer))
		return;
	log_reason(tracer, task, DSTRACE_LOG_SWITCH_IN, reason, wait_ns);
	trace_dstrace_switch_in(tracer, task, reason, wait_ns);
}

void dstrace_log_switch_out(struct dstrace_tracer *tracer, struct task_struct *task,
			    enum dstrace_out_reason reason)
{
	if (!logs_switches(tracer))
		return;
	reason = log_reason(tracer, task, DSTRACE_LOG_SWITCH_OUT, reason, 0);
	trace_dstrace_switch_out(tracer, task, reason);
}
