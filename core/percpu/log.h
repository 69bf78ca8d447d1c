/* SPDX-License-Identifier: GPL-2.0 */
/* Writing log records to a tracer's sink. */
#ifndef DSTRACE_PERCPU_LOG_H
#define DSTRACE_PERCPU_LOG_H

#include <linux/dstrace.h>
#include <linux/pid.h>

/* The caller has the tracer to itself, and has stopped its unit. */
s32 dstrace_log_id(const struct dstrace_tracer *tracer, struct task_struct *task,
		   enum pid_type type);
void dstrace_log_stamp(const struct dstrace_tracer *tracer, struct task_struct *task,
		       struct dstrace_log_header *record);
void dstrace_log(struct dstrace_tracer *tracer, struct task_struct *task,
		 struct dstrace_log_header *record);

void dstrace_log_begin(struct dstrace_tracer *tracer);
void dstrace_log_end(struct dstrace_tracer *tracer, enum dstrace_end_reason reason);
void dstrace_log_mark(struct dstrace_tracer *tracer);
void dstrace_log_gap(struct dstrace_tracer *tracer, enum dstrace_gap_reason reason, u64 lost);
void dstrace_log_switch_in(struct dstrace_tracer *tracer, struct task_struct *task,
			   enum dstrace_in_reason reason, u64 wait_ns);
void dstrace_log_switch_out(struct dstrace_tracer *tracer, struct task_struct *task,
			    enum dstrace_out_reason reason);

#endif /* DSTRACE_PERCPU_LOG_H */
