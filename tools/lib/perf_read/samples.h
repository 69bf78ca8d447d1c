/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reading sample records, whose layout is that of their event. */
#ifndef DSTRACE_PERF_READ_SAMPLES_H
#define DSTRACE_PERF_READ_SAMPLES_H

#include "perf_read/trace.h"

struct sampled_event {
	struct perf_event_attr attr;
	const char *name;
	bool branch_counters; /* follow its branch stack */
	char no_name[1];      /* events are told apart by where their names are */
};

/* A sample, with what its item tells. Fields that it lacks are -1. */
struct full_sample {
	struct dstrace_sample sample;
	const struct sampled_event *event;
	pid_t pid;
	pid_t tid;
	int cpu;
	const char *stack; /* the entries of its branch stack, in the record */
	size_t stack_count;
};

/* False if @record is too short for the fields of its event. */
bool sample_take(const struct dstrace_trace *trace, struct record *record,
		 struct full_sample *full);

/* An enum dstrace_branch_stack_kind, or 0 if the samples of @event have no branch stacks. */
unsigned int sample_stack_kind(const struct sampled_event *event);

/* Fills in @full->stack_count @branches, the oldest first. The record must still be in view. */
void sample_read_stack(const struct full_sample *full, struct dstrace_branch *branches);

/* A sample of the tracepoint sched_switch. */
struct sched_switch {
	uint64_t time;
	int cpu;
	pid_t pid; /* this and @tid leave the CPU */
	pid_t tid;
	pid_t next_tid;
};

/* In a trace of branches. False if @record is a sample of anything else. */
bool sample_take_switch(const struct dstrace_trace *trace, struct record *record,
			struct sched_switch *sample);

#endif
