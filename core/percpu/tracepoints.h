/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every tracer drains and logs, for BPF, ftrace and perf. They fire where a
 * sink is called: with interrupts off, in an NMI or under a run queue's lock.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM dstrace

#if !defined(DSTRACE_PERCPU_TRACEPOINTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define DSTRACE_PERCPU_TRACEPOINTS_H

#include <linux/sched.h>
#include <linux/tracepoint.h>

#include "core/percpu/tracer.h"

#ifndef DSTRACE_TRACEPOINTS_ONCE
#define DSTRACE_TRACEPOINTS_ONCE

/* A CPU's batch is one task's only if each switch drains it. */
static inline struct task_struct *dstrace_drained_task(const struct dstrace_tracer *tracer)
{
	if (tracer->config.task)
		return tracer->config.task;
	return tracer->config.switches && tracer->cpu != DSTRACE_NOWHERE ? current : NULL;
}

#define DSTRACE_SOURCE_FIELDS			\
	__field(u32, unit)			\
	__field(pid_t, pid)			\
	__field(pid_t, tid)

#define DSTRACE_ASSIGN_SOURCE(tracer, whose) do {	\
	const struct task_struct *source = (whose);	\
							\
	__entry->unit = (tracer)->config.unit;		\
	__entry->pid = source ? source->tgid : -1;	\
	__entry->tid = source ? source->pid : -1;	\
} while (0)

#endif /* DSTRACE_TRACEPOINTS_ONCE */

TRACE_EVENT(dstrace_batch,
	TP_PROTO(const struct dstrace_tracer *tracer, const void *records, size_t size),
	TP_ARGS(tracer, records, size),
	TP_STRUCT__entry(
		DSTRACE_SOURCE_FIELDS
		__field(u32, size)
		__field(u32, record_size)
		__field(const void *, records)
	),
	TP_fast_assign(
		DSTRACE_ASSIGN_SOURCE(tracer, dstrace_drained_task(tracer));
		__entry->size = size;
		__entry->record_size = tracer->backend->record_size;
		__entry->records = records;
	),
	TP_printk("unit=%u pid=%d tid=%d size=%u record_size=%u", __entry->unit, __entry->pid,
		  __entry->tid, __entry->size, __entry->record_size)
);

TRACE_EVENT(dstrace_branch,
	TP_PROTO(const struct dstrace_tracer *tracer, u64 from, u64 to),
	TP_ARGS(tracer, from, to),
	TP_STRUCT__entry(
		DSTRACE_SOURCE_FIELDS
		__field(u64, from)
		__field(u64, to)
	),
	TP_fast_assign(
		DSTRACE_ASSIGN_SOURCE(tracer, dstrace_drained_task(tracer));
		__entry->from = from;
		__entry->to = to;
	),
	TP_printk("unit=%u pid=%d tid=%d from=0x%llx to=0x%llx", __entry->unit, __entry->pid,
		  __entry->tid, __entry->from, __entry->to)
);

TRACE_EVENT(dstrace_sample,
	TP_PROTO(const struct dstrace_tracer *tracer, u64 ip, u64 address, u64 latency),
	TP_ARGS(tracer, ip, address, latency),
	TP_STRUCT__entry(
		DSTRACE_SOURCE_FIELDS
		__field(u64, ip)
		__field(u64, address)
		__field(u64, latency)
	),
	TP_fast_assign(
		DSTRACE_ASSIGN_SOURCE(tracer, dstrace_drained_task(tracer));
		__entry->ip = ip;
		__entry->address = address;
		__entry->latency = latency;
	),
	TP_printk("unit=%u pid=%d tid=%d ip=0x%llx address=0x%llx latency=%llu", __entry->unit,
		  __entry->pid, __entry->tid, __entry->ip, __entry->address, __entry->latency)
);

TRACE_EVENT(dstrace_switch_in,
	TP_PROTO(const struct dstrace_tracer *tracer, const struct task_struct *task,
		 enum dstrace_in_reason reason, u64 wait_ns),
	TP_ARGS(tracer, task, reason, wait_ns),
	TP_STRUCT__entry(
		DSTRACE_SOURCE_FIELDS
		__field(u32, reason)
		__field(u64, wait_ns)
	),
	TP_fast_assign(
		DSTRACE_ASSIGN_SOURCE(tracer, task);
		__entry->reason = reason;
		__entry->wait_ns = wait_ns;
	),
	TP_printk("unit=%u pid=%d tid=%d reason=%u wait_ns=%llu", __entry->unit, __entry->pid,
		  __entry->tid, __entry->reason, __entry->wait_ns)
);

TRACE_EVENT(dstrace_switch_out,
	TP_PROTO(const struct dstrace_tracer *tracer, const struct task_struct *task,
		 enum dstrace_out_reason reason),
	TP_ARGS(tracer, task, reason),
	TP_STRUCT__entry(
		DSTRACE_SOURCE_FIELDS
		__field(u32, reason)
	),
	TP_fast_assign(
		DSTRACE_ASSIGN_SOURCE(tracer, task);
		__entry->reason = reason;
	),
	TP_printk("unit=%u pid=%d tid=%d reason=%u", __entry->unit, __entry->pid, __entry->tid,
		  __entry->reason)
);

TRACE_EVENT(dstrace_gap,
	TP_PROTO(const struct dstrace_tracer *tracer, enum dstrace_gap_reason reason, u64 lost),
	TP_ARGS(tracer, reason, lost),
	TP_STRUCT__entry(
		DSTRACE_SOURCE_FIELDS
		__field(u32, reason)
		__field(u64, lost)
	),
	TP_fast_assign(
		DSTRACE_ASSIGN_SOURCE(tracer, dstrace_drained_task(tracer));
		__entry->reason = reason;
		__entry->lost = lost;
	),
	TP_printk("unit=%u pid=%d tid=%d reason=%u lost=%llu", __entry->unit, __entry->pid,
		  __entry->tid, __entry->reason, __entry->lost)
);

#endif /* DSTRACE_PERCPU_TRACEPOINTS_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE tracepoints
#include <trace/define_trace.h>
