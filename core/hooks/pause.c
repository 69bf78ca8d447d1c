// SPDX-License-Identifier: GPL-2.0
/*
 * How a task waits, in task work, for its reader, which may take for ever.
 *
 * It must run no user code, so signal handlers wait too. But a stop, a debugger and the freezer of
 * a cgroup all need the task to call get_signal(), and the reader may be stopped or frozen itself.
 * So the pause gives way to those, and is renewed inside get_signal():
 *
 *	the task work returns, with TIF_SIGPENDING set
 *	get_signal()
 *	  stops or freezes, unless that has been called off
 *	  dequeue_signal()	our probe: the sink queues new task work
 *	that work runs, before user mode
 */
#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "core/base/task_work.h"
#include "core/hooks/kprobe_check.h"
#include "core/hooks/pause.h"
#include "core/percpu/visit.h"

/* Any signal wakes the task, yet ps shows D, because the program did not ask for this sleep. */
#define PAUSE_STATE	(DSTRACE_TASK_WORK_STATE | TASK_INTERRUPTIBLE)

static void ask_sink(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->config.pauses && dstrace_is_started(tracer))
		tracer->sink->ops->starting(tracer->sink);
}

/* From get_signal(), past the point where it runs task work. */
void dstrace_pause_again(void)
{
	dstrace_visit_residents(ask_sink, NULL);
}

static int on_dequeue(struct kprobe *probe, struct pt_regs *regs)
{
	dstrace_pause_again();
	return 0;
}

static struct dstrace_probe dequeue_probe = {
	"dequeue_signal", "stopping or freezing a task that waits for its reader", .optional = true,
	.on_entry = on_dequeue
};

/* Under the signal lock. */
static bool has_signal_for_kernel(const struct sighand_struct *handlers)
{
	sigset_t pending;
	int signal;

	sigorsets(&pending, &current->pending.signal, &current->signal->shared_pending.signal);
	sigandnsets(&pending, &pending, &current->blocked);
	for (signal = 1; signal <= _NSIG; signal++)
		if (sigismember(&pending, signal) &&
		    handlers->action[signal - 1].sa.sa_handler == SIG_DFL)
			return true;
	return false;
}

/*
 * Whether the task must go to get_signal() now. If not, its pending signals can wait: their thread
 * flags, which would prevent any sleep, are cleared and noted in @put_off.
 */
static bool must_give_way(unsigned long *put_off)
{
	/* Only the task's own exec can change it. */
	struct sighand_struct *handlers = rcu_dereference_protected(current->sighand, true);
	bool must;

	spin_lock_irq(&handlers->siglock);
	must = (current->jobctl & (JOBCTL_PENDING_MASK | JOBCTL_TRAP_FREEZE)) ||
	       freezing(current) || has_signal_for_kernel(handlers);
	if (must || test_and_clear_thread_flag(TIF_SIGPENDING))
		*put_off |= _TIF_SIGPENDING;
	spin_unlock_irq(&handlers->siglock);

	if (test_and_clear_thread_flag(TIF_NOTIFY_SIGNAL))
		*put_off |= _TIF_NOTIFY_SIGNAL;
	return must;
}

/*
 * Call from task work. If it returns before @is_over, either the task is dying, or the sink's
 * "starting" op is called before the task reaches user mode and can pause it again.
 */
void dstrace_pause(wait_queue_head_t *queue, bool (*is_over)(void *argument), void *argument)
{
	unsigned long put_off = 0;

	if (!READ_ONCE(dequeue_probe.attached) || !dstrace_kprobes_are_armed()) {
		wait_event_state(*queue, is_over(argument), DSTRACE_TASK_WORK_STATE);
		return;
	}
	while (!is_over(argument) && !must_give_way(&put_off))
		wait_event_state(*queue, is_over(argument), PAUSE_STATE);

	if (put_off & _TIF_SIGPENDING)
		set_thread_flag(TIF_SIGPENDING);
	if (put_off & _TIF_NOTIFY_SIGNAL)
		set_thread_flag(TIF_NOTIFY_SIGNAL);
}

const struct dstrace_hook_group dstrace_pause_hooks = {
	.probes	= &dequeue_probe,
	.count	= 1,
};
