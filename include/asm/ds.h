/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Debug Store interface that Linux had until 2.6.33, with the same names,
 * layouts and errors. docs/kernel-api.md lists what is better here.
 */
#ifndef _ASM_X86_DS_H
#define _ASM_X86_DS_H

#include <linux/types.h>

struct bts_tracer;
struct pebs_tracer;
struct task_struct;

typedef void (*bts_ovfl_callback_t)(struct bts_tracer *tracer);
typedef void (*pebs_ovfl_callback_t)(struct pebs_tracer *tracer);

#define BTS_KERNEL	0x2
#define BTS_USER	0x4
#define BTS_TIMESTAMPS	0x20	/* records of a task's arrivals and departures */
#define BTS_USER_FLAGS	(BTS_KERNEL | BTS_USER | BTS_TIMESTAMPS)

enum bts_qualifier {
	BTS_INVALID,
	BTS_BRANCH,
	BTS_TASK_ARRIVES,
	BTS_TASK_DEPARTS,
};

/**
 * struct bts_struct - a record, in a form that is the same on every CPU
 * @qualifier: an &enum bts_qualifier
 * @variant: what it holds
 * @variant.lbr: a branch
 * @variant.event: an arrival or a departure; its clock is CLOCK_MONOTONIC in ns
 */
struct bts_struct {
	__u64 qualifier;
	union {
		struct {
			__u64 from;
			__u64 to;
		} lbr;
		struct {
			__u64 clock;
			pid_t pid;
		} event;
	} variant;
};

/**
 * struct ds_trace - a view of the caller's buffer
 * @n: its capacity in records
 * @size: the size of a raw record
 * @begin: the first slot
 * @end: past the last slot
 * @top: past the newest record
 * @ith: where the callback is due; past @end if there is no threshold
 * @flags: as requested
 */
struct ds_trace {
	size_t n;
	size_t size;
	void *begin;
	void *end;
	void *top;
	void *ith;
	unsigned int flags;
};

/**
 * struct bts_trace - a view of a BTS buffer
 * @ds: its bounds
 * @read: translates the slot at @at; returns its size, or -EINVAL if it is none
 * @write: adds a record; returns its size, or -EINVAL for an unknown qualifier
 * @wraps: how often @ds.top has gone back to @ds.begin since the last reset
 * @lost: records that are known to be missing since the last reset
 * @gaps: how often records went missing, counted or not, since the last reset
 */
struct bts_trace {
	struct ds_trace ds;
	int (*read)(struct bts_tracer *tracer, const void *at, struct bts_struct *out);
	int (*write)(struct bts_tracer *tracer, const struct bts_struct *in);
	unsigned long wraps;
	unsigned long lost;
	unsigned long gaps;
};

struct bts_tracer *ds_request_bts_task(struct task_struct *task, void *base, size_t size,
				       bts_ovfl_callback_t ovfl, size_t th, unsigned int flags);
struct bts_tracer *ds_request_bts_cpu(int cpu, void *base, size_t size,
				      bts_ovfl_callback_t ovfl, size_t th, unsigned int flags);

void ds_release_bts(struct bts_tracer *tracer);
void ds_suspend_bts(struct bts_tracer *tracer);
void ds_resume_bts(struct bts_tracer *tracer);

int ds_release_bts_noirq(struct bts_tracer *tracer);
int ds_suspend_bts_noirq(struct bts_tracer *tracer);
int ds_resume_bts_noirq(struct bts_tracer *tracer);

const struct bts_trace *ds_read_bts(struct bts_tracer *tracer);
int ds_reset_bts(struct bts_tracer *tracer);

#define MAX_PEBS_COUNTERS	4

/**
 * struct pebs_trace - a view of a PEBS buffer, which holds the hardware's records
 * @ds: its bounds
 * @counters: how many there are: one, which counts retired instructions
 * @counter_reset: what each starts from after a sample, which is minus its period
 * @wraps: as in &struct bts_trace
 * @lost: likewise
 * @gaps: likewise
 */
struct pebs_trace {
	struct ds_trace ds;
	unsigned int counters;
	unsigned long long counter_reset[MAX_PEBS_COUNTERS];
	unsigned long wraps;
	unsigned long lost;
	unsigned long gaps;
};

struct pebs_tracer *ds_request_pebs_task(struct task_struct *task, void *base, size_t size,
					 pebs_ovfl_callback_t ovfl, size_t th, unsigned int flags);
struct pebs_tracer *ds_request_pebs_cpu(int cpu, void *base, size_t size,
					pebs_ovfl_callback_t ovfl, size_t th, unsigned int flags);

void ds_release_pebs(struct pebs_tracer *tracer);
void ds_suspend_pebs(struct pebs_tracer *tracer);
void ds_resume_pebs(struct pebs_tracer *tracer);

int ds_release_pebs_noirq(struct pebs_tracer *tracer);
int ds_suspend_pebs_noirq(struct pebs_tracer *tracer);
int ds_resume_pebs_noirq(struct pebs_tracer *tracer);

const struct pebs_trace *ds_read_pebs(struct pebs_tracer *tracer);
int ds_reset_pebs(struct pebs_tracer *tracer);
int ds_set_pebs_reset(struct pebs_tracer *tracer, unsigned int counter, u64 value);

#endif /* _ASM_X86_DS_H */
