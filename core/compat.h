/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernel versions, under the newest kernel's names. */
#ifndef DSTRACE_COMPAT_H
#define DSTRACE_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/version.h>

/* RCU protects the context, but its pointer has no __rcu. */
#if KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE
#define task_perf_context(task)	READ_ONCE((task)->perf_event_ctxp[perf_hw_context])
#else
#define task_perf_context(task)	READ_ONCE((task)->perf_event_ctxp)
#endif

/* A task's perf context points, for as long as it lives, at the PMU of its first event. */
#define PERF_CONTEXT_HAS_PMU	(KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE)

/* An event whose creation failed has no context, but may have left one with its task. */
static inline bool perf_context_has_pmu_of(const struct perf_event *event)
{
	bool has = false;
#if PERF_CONTEXT_HAS_PMU
	const struct perf_event_context *context = event->ctx;

	rcu_read_lock();
	if (!context && event->hw.target)
		context = READ_ONCE(event->hw.target->perf_event_ctxp[perf_sw_context]);
	has = context && context->pmu == event->pmu;
	rcu_read_unlock();
#endif
	return has;
}

#if KERNEL_VERSION(6, 3, 0) > LINUX_VERSION_CODE
#define vm_flags_set(vma, bits)		((vma)->vm_flags |= (bits))
#define vm_flags_clear(vma, bits)	((vma)->vm_flags &= ~(bits))
#endif

#if KERNEL_VERSION(6, 13, 0) > LINUX_VERSION_CODE
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif /* DSTRACE_COMPAT_H */
