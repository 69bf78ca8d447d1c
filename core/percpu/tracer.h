/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the tracer handle, for the core and the backends. */
#ifndef DSTRACE_PERCPU_TRACER_H
#define DSTRACE_PERCPU_TRACER_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "core/base/backend.h"

#define DSTRACE_NOWHERE	(-1)

/*
 * Work for a hard interrupt, which under PREEMPT_RT has to be asked for. Elsewhere the flag would
 * only make lockdep forbid the wake-ups that dstrace_wake() leaves to a worker there.
 */
#define DSTRACE_IRQ_WORK(function) \
	__IRQ_WORK_INIT(function, IS_ENABLED(CONFIG_PREEMPT_RT) ? IRQ_WORK_HARD_IRQ : 0)

struct dstrace_tracer {
	struct dstrace_config config;
	const struct dstrace_backend *backend;
	struct dstrace_sink *sink;
	void *backend_data;		/* the backend's own */
	u64 range_addresses[DSTRACE_MAX_RANGES];
	unsigned long hooks;		/* those that it holds */
	struct hlist_node binding;	/* among the tracers of its target */

	raw_spinlock_t lock;		/* guards a change of @cpu */
	int cpu;			/* where it resides, or DSTRACE_NOWHERE */
	bool started;			/* what the front end wants */
	unsigned int starts;		/* how often it has come to want that */

	/* These belong to @cpu, or to the holder of @lock while there is none. */
	struct list_head resident;
	bool ended;
	bool running;			/* the hardware is on */
	bool interrupted;		/* it was, until the NMI in progress */
	bool blocked;			/* the unit cannot run, and the gap is logged */
	bool notify_here;		/* the sink is due a call from this CPU */
	bool preempted;			/* how the task last left a CPU */
	u64 left_at;			/* and when, by local_clock() */
	u64 run_delay;			/* its total wait by then */
	int timer_cpu;

	struct hrtimer timer;
	struct irq_work notify;
	atomic_t notifications;		/* calls of the sink's notify, due or under way */
	struct work_struct wake;
	struct llist_node reap;
	void (*reaped)(struct dstrace_sink *sink);
	struct rcu_head rcu;
};

void dstrace_tracers_init(void (*test)(enum dstrace_unit unit));
void dstrace_tracers_exit(void);

/* control.c */
bool dstrace_mark_started(struct dstrace_tracer *tracer);

/* interrupt.c */
void dstrace_interrupt_init(void);
int dstrace_residents_get(struct dstrace_refusal *why);
void dstrace_residents_put(void);
bool dstrace_cpu_is_traced(void);
unsigned int dstrace_nmis_here(void);

/* With interrupts off. Between these two, this CPU's tracers are the caller's. */
struct list_head *dstrace_cpu_lock(void);
void dstrace_cpu_unlock(void);
bool dstrace_cpu_is_locked(void);
void dstrace_cpu_abandon(void);

/* resident.c */
void dstrace_resident_init(struct dstrace_tracer *tracer);
void dstrace_resident_destroy(struct dstrace_tracer *tracer);
bool dstrace_arrive(struct dstrace_tracer *tracer);
void dstrace_depart(struct dstrace_tracer *tracer);
void dstrace_unit_start(struct dstrace_tracer *tracer);
void dstrace_unit_stop(struct dstrace_tracer *tracer);
void dstrace_end(struct dstrace_tracer *tracer, enum dstrace_end_reason reason);

void dstrace_visit_residents(dstrace_change_t *visit, void *argument);
void dstrace_yield(enum dstrace_unit unit);
bool dstrace_drain_here(enum dstrace_unit unit);

/* For a drain: the unit cannot go on for now, or until the front end starts it again. */
void dstrace_block(struct dstrace_tracer *tracer, int err);
void dstrace_halt(struct dstrace_tracer *tracer, enum dstrace_gap_reason reason);

/* task.c and cpu.c: binding, under the mutex of tracer.c */
int dstrace_task_hooks_get(struct dstrace_refusal *why);
void dstrace_task_hooks_put(void);
struct hlist_head *dstrace_task_bucket(const struct task_struct *task);
int dstrace_task_bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why);
void dstrace_task_unbind(struct dstrace_tracer *tracer);

int dstrace_cpu_hooks_get(struct dstrace_refusal *why);
void dstrace_cpu_hooks_put(void);
int dstrace_crash_hook_get(struct dstrace_refusal *why);
void dstrace_crash_hook_put(void);
struct hlist_head *dstrace_cpu_bucket(int cpu);
int dstrace_cpu_bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why);
void dstrace_cpu_unbind(struct dstrace_tracer *tracer);

void dstrace_power_init(void);
void dstrace_power_exit(void);
bool dstrace_cpus_may_reset(void);
bool dstrace_kernel_is_leaving(void);

/* ranges.c */
struct vm_area_struct;

u64 dstrace_range_address(const struct dstrace_tracer *tracer, unsigned int index);
void dstrace_ranges_find(struct dstrace_tracer *tracer);
void dstrace_ranges_mapped(const struct vm_area_struct *vma);
void dstrace_ranges_forget(struct dstrace_tracer *tracer);

/* code.c */
int dstrace_munmap_hook_get(struct dstrace_refusal *why);
void dstrace_munmap_hook_put(void);
int dstrace_mm_hooks_get(struct dstrace_refusal *why);
void dstrace_mm_hooks_put(void);
bool dstrace_is_fixed_code(struct vm_area_struct *vma);
void dstrace_save_code(unsigned long start, unsigned long end);
void dstrace_save_code_at_exit(void);

/* mappings.c */
int dstrace_mappings_get(struct dstrace_refusal *why);
void dstrace_mappings_put(void);
void dstrace_log_postponed_mappings(void);

/* canary.c */
int dstrace_canary_get(struct dstrace_refusal *why);
void dstrace_canary_put(void);
bool dstrace_kprobes_are_armed(void);

/* sideband.c */
void dstrace_mark_threads(bool this_one_too);
int dstrace_sideband_get(struct dstrace_refusal *why);
void dstrace_sideband_put(void);

#endif /* DSTRACE_PERCPU_TRACER_H */
