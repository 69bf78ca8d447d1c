/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernel versions, under the newest kernel's names. */
#ifndef DSTRACE_BASE_COMPAT_H
#define DSTRACE_BASE_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/user-return-notifier.h>
#include <linux/user_namespace.h>
#include <linux/version.h>
#include <linux/workqueue.h>
#include <asm/msr.h>
#include <asm/processor.h>

#if KERNEL_VERSION(6, 16, 0) <= LINUX_VERSION_CODE
#include <asm/cpuid/api.h>
#endif

/* Dumpability has moved from the mm to the task, and its constants were renamed then. */
#ifndef SUID_DUMP_USER
#include <linux/sched/exec_state.h>

/* Under RCU. The caller holds @mm, which was the task's. */
static inline bool task_is_dumpable(struct task_struct *task, struct mm_struct *mm)
{
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
}

/* Likewise: whoever has CAP_SYS_PTRACE there may look even if it is not. */
static inline struct user_namespace *task_exec_ns(struct task_struct *task, struct mm_struct *mm)
{
	return rcu_dereference(task->exec_state)->user_ns;
}
#else
static inline bool task_is_dumpable(struct task_struct *task, struct mm_struct *mm)
{
	return get_dumpable(mm) == SUID_DUMP_USER;
}

static inline struct user_namespace *task_exec_ns(struct task_struct *task, struct mm_struct *mm)
{
	return mm->user_ns;
}
#endif

/* Only KVM and dstrace's Kconfig select user-return notifiers. Without them, these do nothing. */
#ifndef CONFIG_USER_RETURN_NOTIFIER
struct no_return_notifier {
	void (*on_user_return)(struct no_return_notifier *notifier);
};

#define user_return_notifier			no_return_notifier
#define user_return_notifier_register(notifier)	((void)(notifier))
#define user_return_notifier_unregister(notifier) ((void)(notifier))
#endif

/* Where FRED delivers the events of user mode; 0 if the kernel uses the IDT. */
static inline u64 dstrace_fred_entry(void)
{
	u64 config = 0;

#ifdef CONFIG_X86_FRED
	if (cpu_feature_enabled(X86_FEATURE_FRED))
		config = native_read_msr(MSR_IA32_FRED_CONFIG);
#endif
	return config & PAGE_MASK;
}

/* A panic in an NMI, such as a hard lockup's, calls vpanic() and not panic() where that exists. */
#define COMMON_PANIC		"vpanic"
#define FORMER_COMMON_PANIC	"panic"

/* Two functions until 7.3. Stable kernels may follow, so a probe tries either name. */
#define MM_RELEASE		"mm_exit_exec_release"
#define FORMER_EXEC_MM_RELEASE	"exec_mm_release"
#define FORMER_EXIT_MM_RELEASE	"exit_mm_release"

/* What perf's core stores in hw.interrupts while it throttles an event. No header has it. */
#define PERF_THROTTLED		(~0ULL)

/* RCU protects the context, but its pointer has no __rcu. */
#if KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE
#define task_perf_context(task)	READ_ONCE((task)->perf_event_ctxp[perf_hw_context])
#else
#define task_perf_context(task)	READ_ONCE((task)->perf_event_ctxp)
#endif

/* A task's perf context points, for as long as it lives, at the PMU of its first event. */
#define PERF_CONTEXT_HAS_PMU	(KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE)

/*
 * Whether the perf context of @event points at its PMU. An event whose creation failed has no
 * context, but may have left one with its task.
 */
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

#if KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE
#define pmdp_get_lockless(pmd)	({ pmd_t value_ = pmd_read_atomic(pmd); barrier(); value_; })
#endif

#if KERNEL_VERSION(6, 5, 0) > LINUX_VERSION_CODE
#define get_user_pages_remote(mm, start, count, flags, pages, locked) \
	get_user_pages_remote(mm, start, count, flags, pages, NULL, locked)
#endif

/* Where the code of @module is, or with @init the code that is freed once it has run. */
static inline unsigned long dstrace_module_text(const struct module *module, bool init,
						size_t *size)
{
#if !defined(CONFIG_MODULES)
	*size = 0;
	return 0;
#elif KERNEL_VERSION(6, 4, 0) > LINUX_VERSION_CODE
	const struct module_layout *layout = init ? &module->init_layout : &module->core_layout;

	*size = layout->text_size;
	return (unsigned long)layout->base;
#else
	const struct module_memory *memory = &module->mem[init ? MOD_INIT_TEXT : MOD_TEXT];

	*size = memory->size;
	return (unsigned long)memory->base;
#endif
}

/* Before, a file that overlayfs had opened below itself had the overlay's path anyway. */
#if KERNEL_VERSION(6, 7, 0) > LINUX_VERSION_CODE
#define file_user_path(file)	(&(file)->f_path)
#define inode_get_mtime(inode)	((inode)->i_mtime)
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

#if KERNEL_VERSION(6, 16, 0) > LINUX_VERSION_CODE && !defined(rdmsrq)
#define rdmsrq			rdmsrl
#define rdmsrq_safe		rdmsrl_safe
#define wrmsrq			wrmsrl
#define wrmsrq_safe		wrmsrl_safe
#endif

#ifndef CONFIG_RSEQ
#define task_rseq_area(task)	((void)(task), 0UL)
#elif KERNEL_VERSION(6, 19, 0) > LINUX_VERSION_CODE
#define task_rseq_area(task)	((unsigned long)(task)->rseq)
#else
#define task_rseq_area(task)	((unsigned long)(task)->rseq.usrptr)
#endif

/* The tracepoint sched_process_exit has gained a parameter. */
#if KERNEL_VERSION(6, 16, 0) > LINUX_VERSION_CODE
#define EXIT_PROBE_PARAMETERS	struct task_struct *task
#else
#define EXIT_PROBE_PARAMETERS	struct task_struct *task, bool group_dead
#endif

#if KERNEL_VERSION(6, 17, 0) > LINUX_VERSION_CODE
#define system_dfl_wq		system_unbound_wq
#endif

#endif /* DSTRACE_BASE_COMPAT_H */
