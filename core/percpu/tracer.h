/* SPDX-License-Identifier: GPL-2.0 */
/* struct dstrace_tracer, which front ends see only as an opaque handle. */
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
 * An irq_work that runs in a hard interrupt. Only PREEMPT_RT needs the flag for that. On other
 * kernels the flag would make lockdep forbid the wake-ups that dstrace_wake() makes directly.
 */
#define DSTRACE_IRQ_WORK(function) \
	__IRQ_WORK_INIT(function, IS_ENABLED(CONFIG_PREEMPT_RT) ? IRQ_WORK_HARD_IRQ : 0)

struct dstrace_tracer {
	struct dstrace_config config;
	const struct dstrace_backend *backend;
	struct dstrace_sink *sink;
	void *backend_data;		/* from the backend's prepare */
	u64 range_addresses[DSTRACE_MAX_RANGES];
	unsigned long hooks;		/* the groups that it uses */
	struct hlist_node binding;	/* among the tracers of its target */
	struct list_head code_node;	/* among those with config.user_code */
	struct list_head undated_node;	/* among those of them without config.switches */
	struct list_head text_node;	/* among those with config.kernel_code */

	raw_spinlock_t lock;		/* guards a change of @cpu */
	int cpu;			/* where it resides, or DSTRACE_NOWHERE */
	bool started;			/* what the front end wants */
	unsigned int starts;		/* counts the changes of that to true */
	bool resync;			/* the next start must not depend on earlier data */

	/* These belong to @cpu, or to the holder of @lock while there is none. */
	struct list_head resident;
	bool ended;
	bool running;			/* the hardware is on */
	bool interrupted;		/* the NMI in progress has stopped it */
	bool blocked;			/* the unit cannot run, and the gap is logged */
	bool notify_here;		/* this CPU must call the sink's notify */
	bool preempted;			/* how the task last left a CPU */
	u64 left_at;			/* and when, by local_clock() */
	u64 run_delay;			/* its total wait by then */
	int timer_cpu;
	struct dstrace_ioc_status status;	/* the backend keeps its part of it here */

	struct hrtimer timer;
	struct irq_work notify;
	atomic_t notifications;		/* calls of the sink's notify, due or under way */
	struct work_struct wake;
	struct llist_node reap;
	void (*reaped)(struct dstrace_sink *sink);
	struct rcu_head rcu;
};

/* Whether the unit should be started now. */
static inline bool dstrace_wants_to_run(const struct dstrace_tracer *tracer)
{
	return dstrace_is_started(tracer) && !tracer->config.held && !tracer->ended &&
	       !tracer->running;
}

bool dstrace_mark_started(struct dstrace_tracer *tracer);
u64 dstrace_range_address(const struct dstrace_tracer *tracer, unsigned int index);
void dstrace_call_notify(struct dstrace_tracer *tracer);

#endif /* DSTRACE_PERCPU_TRACER_H */
