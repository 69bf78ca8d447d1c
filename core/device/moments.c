// SPDX-License-Identifier: GPL-2.0
/*
 * Logging a task's registers and stack: at a fault, at its death, or for a look.
 *
 * A fatal signal is known only in get_signal(), under a lock and after the task's last chance to
 * sleep. So most of the work is done ahead, for any signal that the task raises itself:
 *
 *	signal_generate		queues task work
 *	get_signal()
 *	  the task work		logs the stack, and tries the address of the fault
 *	  signal_deliver	logs the moment
 *
 * For a signal from elsewhere, the last step copies what it can of the stack.
 *
 * The reader has been allowed to ptrace the task. If that has since become undumpable, only a
 * reader with CAP_SYS_PTRACE gets its registers or its memory.
 */
#include <linux/pid_namespace.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/signal.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "core/device/moments.h"
#include "core/device/ring_sink.h"
#include "core/device/stack_copy.h"
#include "core/percpu/log.h"
#include "core/percpu/tracer.h"

#define NARROW_REGISTERS	10
#define FAULT_SIGNALS		(sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGILL) | \
				 sigmask(SIGFPE) | sigmask(SIGTRAP))

static struct dstrace_rings *rings_of(struct dstrace_sink *sink)
{
	return container_of(sink, struct dstrace_rings, sink);
}

static void begin_moment(struct dstrace_log_moment *moment, enum dstrace_occasion occasion)
{
	memset(moment, 0, sizeof(*moment));
	moment->header.type = DSTRACE_LOG_MOMENT;
	moment->header.size = sizeof(*moment);
	moment->occasion = occasion;
}

static void take_registers(struct dstrace_log_moment *moment, struct pt_regs *regs)
{
	const unsigned long values[] = {
		regs->ax, regs->bx, regs->cx, regs->dx, regs->si, regs->di, regs->bp, regs->sp,
		regs->ip, regs->flags,
#ifdef CONFIG_X86_64
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
#endif
	};
	bool wide = user_64bit_mode(regs);
	unsigned int i, count = wide ? ARRAY_SIZE(values) : NARROW_REGISTERS;

	for (i = 0; i < count; i++)
		moment->registers[i] = wide ? values[i] : (u32)values[i];
	moment->register_mask = BIT(count) - 1;
	moment->flags |= wide ? 0 : DSTRACE_MOMENT_F_32_BIT;
}

/* Until a call returns, its result is ENOSYS. Once a signal has come, it is one of the others. */
static bool is_in_call(struct task_struct *task, struct pt_regs *regs)
{
	int error = -(int)regs->ax;

	return syscall_get_nr(task, regs) >= 0 &&
	       (error == ENOSYS || error == EINTR ||
		(error >= ERESTARTSYS && error <= ERESTART_RESTARTBLOCK));
}

static void take_call(struct dstrace_log_moment *moment, struct task_struct *task)
{
	unsigned long arguments[ARRAY_SIZE(moment->arguments)];
	struct pt_regs *regs = task_pt_regs(task);
	unsigned int i;

	if (!is_in_call(task, regs))
		return;
	syscall_get_arguments(task, regs, arguments);
	for (i = 0; i < ARRAY_SIZE(arguments); i++)
		moment->arguments[i] = arguments[i];
	moment->call = syscall_get_nr(task, regs) + 1ULL;
	moment->register_mask &= ~BIT(0);
}

static bool is_fault(const struct kernel_siginfo *info)
{
	return info->si_code > 0 && siginmask(info->si_signo, FAULT_SIGNALS);
}

static void answer_look(struct dstrace_rings *rings)
{
	struct dstrace_log_moment moment;

	begin_moment(&moment, DSTRACE_AT_LOOK);
	if (dstrace_may_show(rings, current, current->mm)) {
		take_registers(&moment, current_pt_regs());
		if (dstrace_copy_stack(rings, DSTRACE_AT_LOOK))
			moment.flags |= DSTRACE_MOMENT_F_STACK;
	}
	dstrace_log_in_task(rings, &moment.header);
}

static u32 try_address(unsigned long address)
{
	char byte;

	if (!address)
		return 0;
	if (copy_from_user(&byte, (void __user *)address, sizeof(byte)))
		return DSTRACE_MOMENT_F_UNREADABLE;
	return DSTRACE_MOMENT_F_READABLE;
}

static void prepare_for_signal(struct dstrace_rings *rings, int signal)
{
	struct sighand_struct *handlers = rcu_dereference_protected(current->sighand, true);
	bool fatal = READ_ONCE(handlers->action[signal - 1].sa.sa_handler) == SIG_DFL;
	struct dstrace_moments *moments = &rings->moments;

	if (sigismember(&current->blocked, signal) || (!fatal && !moments->raised_by_fault) ||
	    !dstrace_may_show(rings, current, current->mm))
		return;
	moments->prepared_flags = try_address(moments->raised_address);
	if (dstrace_copy_stack(rings, fatal ? DSTRACE_AT_FATAL : DSTRACE_AT_FAULT))
		moments->prepared_flags |= DSTRACE_MOMENT_F_STACK;
	moments->prepared = signal;
	moments->prepared_sp = user_stack_pointer(current_pt_regs());
}

static void work_in_task(struct dstrace_task_work *work)
{
	struct dstrace_rings *rings = container_of(work, struct dstrace_rings, moments.work);
	struct dstrace_moments *moments = &rings->moments;
	int signal = moments->raised;

	WRITE_ONCE(moments->working, true);
	/* From here on, an interrupt that asks for a look queues the work again. */
	atomic_xchg(&moments->queued, 0);
	moments->raised = 0;
	if (atomic_xchg(&moments->look_due, 0)) {
		/* Its stack takes the place of one that was copied for a signal. */
		moments->prepared_flags &= ~DSTRACE_MOMENT_F_STACK;
		answer_look(rings);
	}
	if (signal)
		prepare_for_signal(rings, signal);
	WRITE_ONCE(moments->working, false);
	dstrace_rings_put(rings);
}

static void on_raised(struct dstrace_sink *sink, const struct kernel_siginfo *info)
{
	struct dstrace_moments *moments = &rings_of(sink)->moments;
	bool is_refused = info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR;

	/* Each step and breakpoint of a debugger would cost a copy of the stack. */
	if (info->si_signo == SIGTRAP && current->ptrace)
		return;
	moments->raised = info->si_signo;
	moments->raised_by_fault = is_fault(info);
	moments->raised_address = is_refused ? (unsigned long)info->si_addr : 0;
	moments->work.run = work_in_task;
	dstrace_rings_queue_moment(rings_of(sink));
}

static void note_switch_of_stacks(struct dstrace_moments *moments, const struct k_sigaction *action)
{
	unsigned long sp = user_stack_pointer(current_pt_regs());

	if (action->sa.sa_handler == SIG_DFL || action->sa.sa_handler == SIG_IGN ||
	    !(action->sa.sa_flags & SA_ONSTACK) || sas_ss_flags(sp) ||
	    sp - current->sas_ss_sp < current->sas_ss_size)
		return;
	moments->alternate = current->sas_ss_sp;
	moments->alternate_size = current->sas_ss_size;
	moments->interrupted = sp;
}

/* A signal with no handler usually reaches each thread as SIGKILL. */
static int original_signal(int signal)
{
	if (signal == SIGKILL && (READ_ONCE(current->signal->flags) & SIGNAL_GROUP_EXIT))
		return READ_ONCE(current->signal->group_exit_code);
	return signal;
}

static bool has_moment(struct dstrace_moments *moments, int signal,
		       const struct kernel_siginfo *info, const struct k_sigaction *action)
{
	bool handled = action->sa.sa_handler != SIG_DFL;

	if (action->sa.sa_handler == SIG_IGN)
		return false;
	if (sig_kernel_coredump(signal))
		return !handled || is_fault(info);
	signal = original_signal(signal);
	if (signal == SIGINT || signal == SIGTERM)
		return !handled || moments->handled_looks++ < DSTRACE_MAX_HANDLED_LOOKS;
	return signal == SIGHUP && !handled;
}

static bool on_delivering(struct dstrace_sink *sink, int signal, const struct kernel_siginfo *info,
			  const struct k_sigaction *action)
{
	struct dstrace_rings *rings = rings_of(sink);

	note_switch_of_stacks(&rings->moments, action);
	return has_moment(&rings->moments, signal, info, action) &&
	       dstrace_may_show(rings, current, current->mm);
}

static void take_bytes(struct dstrace_log_moment *moment, unsigned long address)
{
	size_t size = sizeof(moment->bytes);

	if (copy_from_user_nofault(moment->bytes, (void __user *)address, size))
		size = min_t(size_t, size, PAGE_SIZE - offset_in_page(address));
	if (!copy_from_user_nofault(moment->bytes, (void __user *)address, size))
		moment->byte_count = size;
}

static void take_signal(struct dstrace_log_moment *moment, struct dstrace_moments *moments,
			const struct kernel_siginfo *info)
{
	struct pt_regs *regs = current_pt_regs();

	if (moments->prepared == info->si_signo && moments->prepared_sp == user_stack_pointer(regs))
		moment->flags |= moments->prepared_flags;
	moment->code = info->si_code;
	/* Without an address, the reader needs the instruction to tell what was wrong. */
	if (is_fault(info) && info->si_code == SI_KERNEL)
		take_bytes(moment, instruction_pointer(regs));
	else if (is_fault(info))
		moment->address = (unsigned long)info->si_addr;
}

static void take_wait(struct dstrace_log_moment *moment, const struct dstrace_tracer *tracer)
{
	take_call(moment, current);
	if (moment->call)
		take_bytes(moment, moment->arguments[0]);
	if (task_active_pid_ns(current) != tracer->config.pid_ns)
		moment->flags |= DSTRACE_MOMENT_F_NESTED;
}

static void on_delivered(struct dstrace_sink *sink, int signal, const struct kernel_siginfo *info,
			 const struct k_sigaction *action)
{
	enum dstrace_occasion occasion = DSTRACE_AT_LOOK;
	struct dstrace_rings *rings = rings_of(sink);
	struct dstrace_moments *moments = &rings->moments;
	struct dstrace_log_moment moment;

	if (sig_kernel_coredump(signal))
		occasion = action->sa.sa_handler == SIG_DFL ? DSTRACE_AT_FATAL : DSTRACE_AT_FAULT;
	begin_moment(&moment, occasion);
	moment.signal = original_signal(signal);
	take_registers(&moment, current_pt_regs());
	if (occasion == DSTRACE_AT_LOOK)
		take_wait(&moment, sink->tracer);
	else
		take_signal(&moment, moments, info);
	if (!(moment.flags & DSTRACE_MOMENT_F_STACK) && dstrace_copy_stack_atomic(rings, occasion))
		moment.flags |= DSTRACE_MOMENT_F_STACK;

	moments->prepared = 0;
	moments->faults += occasion == DSTRACE_AT_FAULT;
	moment.faults = moments->faults;
	dstrace_log(sink->tracer, current, &moment.header);
}

static void on_exiting(struct dstrace_sink *sink, int status)
{
	struct dstrace_log_moment moment;

	begin_moment(&moment, DSTRACE_AT_EXIT);
	moment.status = status;
	dstrace_log(sink->tracer, current, &moment.header);
}

const struct dstrace_moment_ops dstrace_moment_ops = {
	.raised		= on_raised,
	.delivering	= on_delivering,
	.delivered	= on_delivered,
	.exiting	= on_exiting,
};

struct peek {
	struct dstrace_log_moment *moment;
	struct mm_struct *mm;
	bool done;
};

/* While its tracer is nowhere and locked, the task cannot come to a CPU. */
static void peek_at_rest(struct dstrace_tracer *tracer, void *argument)
{
	struct dstrace_rings *rings = rings_of(tracer->sink);
	struct task_struct *task = tracer->config.task;
	struct peek *peek = argument;
	struct dstrace_log_moment *moment = peek->moment;

	if (tracer->cpu != DSTRACE_NOWHERE || tracer->ended || READ_ONCE(rings->moments.working))
		return;
	begin_moment(moment, DSTRACE_AT_LOOK);
	dstrace_log_stamp(tracer, task, &moment->header);
	moment->header.position = rings->data.head;
	if (dstrace_may_show(rings, task, peek->mm)) {
		take_registers(moment, task_pt_regs(task));
		take_call(moment, task);
		moment->stack_top = dstrace_stack_top(&rings->moments, task, peek->mm);
	}
	peek->done = true;
}

static bool peek_at(struct dstrace_tracer *tracer, struct dstrace_log_moment *moment)
{
	struct task_struct *task = tracer->config.task;
	struct peek peek = { moment };

	/* So that the registers and the address space are of one program. */
	if (!down_read_trylock(&task->signal->exec_update_lock))
		return false;
	peek.mm = get_task_mm(task);
	if (peek.mm)
		dstrace_update(tracer, peek_at_rest, &peek);
	up_read(&task->signal->exec_update_lock);
	if (peek.mm)
		mmput(peek.mm);
	return peek.done;
}

/* If the task is on no CPU, the sink queues the work when it next comes to one. */
static void ask_for_look(struct dstrace_tracer *tracer, void *asked)
{
	struct dstrace_rings *rings = rings_of(tracer->sink);

	if (tracer->ended)
		return;
	rings->moments.work.run = work_in_task;
	atomic_set_release(&rings->moments.look_due, 1);
	dstrace_rings_queue_moment(rings);
	*(bool *)asked = true;
}

/* The caller keeps the tracer from being released. */
int dstrace_look(struct dstrace_rings *rings, struct dstrace_ioc_look *look)
{
	struct dstrace_tracer *tracer = rings->sink.tracer;
	bool done = false;

	if (!tracer->config.moments || look->reserved)
		return -EINVAL;
	switch (look->step) {
	case DSTRACE_LOOK_PEEK:
		done = peek_at(tracer, &look->moment);
		break;
	case DSTRACE_LOOK_ASK:
		dstrace_update(tracer, ask_for_look, &done);
		break;
	case DSTRACE_LOOK_WITHDRAW:
		done = atomic_xchg(&rings->moments.look_due, 0);
		break;
	default:
		return -EINVAL;
	}
	return done ? 0 : -EAGAIN;
}
