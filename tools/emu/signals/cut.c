// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "base/way_out.h"
#include "signals/cut.h"
#include "signals/masks.h"
#include "signals/poke.h"

bool cut_is_unseen(const struct thread *thread)
{
	const siginfo_t *info = &thread->held.info;
	uint64_t blocked = thread->has_waiting_mask ? thread->waiting_mask : thread->blocked;
	uint64_t handler = thread->process->actions[info->si_signo - 1].handler;

	return is_poke(info) || (BIT_OF(info->si_signo) & blocked) || handler == IGNORE_HANDLER ||
	       (handler == DEFAULT_HANDLER && thread->pid == 1);
}

static bool has_deadline(const struct regs *regs)
{
	switch (regs->rax) {
	case SYS_restart_syscall:
	case SYS_nanosleep:
	case SYS_poll:
		return true;
	case SYS_clock_nanosleep:
		return !(regs->rsi & TIMER_ABSTIME);
	case SYS_futex:
		return ((int)regs->rsi & FUTEX_CMD_MASK) == FUTEX_WAIT && regs->r10;
	default:
		return false;
	}
}

void cut_note_failed(struct thread *thread)
{
	thread->cut = has_deadline(&thread->regs) ? CUT_WITH_DEADLINE : CUT_IF_UNHANDLED;
	if (thread->cut != CUT_WITH_DEADLINE || thread->regs.rax == SYS_restart_syscall)
		return;
	thread->cut_call = thread->regs.rax;
	thread->regs.rax = SYS_restart_syscall;
}

/* A second signal returns by rt_sigreturn, after which restart_syscall fails for no signal. */
bool cut_start_again(struct thread *thread, long result)
{
	if (result != -EINTR || thread->regs.rax != SYS_restart_syscall || !thread->cut_call ||
	    (shared_load(&thread->holding) && !cut_is_unseen(thread)))
		return false;
	thread->regs.rax = thread->cut_call;
	thread->cut_call = 0;
	thread->cut = CUT_IF_UNHANDLED;
	return true;
}

/* Some of these calls must never fail with EINTR, and nothing here tells which. */
void cut_note_rewound(struct thread *thread)
{
	thread->cut = thread->cut ?: CUT_ALWAYS;
}

static void load_fpu(const struct _fpstate *state)
{
	const struct _fpx_sw_bytes *more = (const struct _fpx_sw_bytes *)(state + 1) - 1;

	if (more->magic1 == FP_XSTATE_MAGIC1)
		__asm__ volatile("xrstor64 (%0)"
				 :
				 : "r"(state), "a"((uint32_t)more->xstate_bv),
				   "d"((uint32_t)(more->xstate_bv >> 32))
				 : "memory");
	else
		__asm__ volatile("fxrstor64 (%0)" : : "r"(state) : "memory");
}

void cut_keep_deadline(struct thread *thread, const struct context *context)
{
	/* Not on this stack, which the next signal takes. Calls with a deadline do not use the
	 * page. */
	struct way_out *way = (struct way_out *)thread->low;

	if (thread->cut != CUT_WITH_DEADLINE)
		return;
	*way = way_out_make(&context->regs, context->cs, context->mask);
	load_fpu((const struct _fpstate *)context->fpstate);
	take_way_out(way);
}

void cut_interrupt(struct thread *thread, const struct action *action)
{
	struct regs *regs = &thread->regs;
	enum cut cut = thread->cut;

	thread->cut = CUT_NONE;
	if (!cut || cut == CUT_ALWAYS || (cut == CUT_IF_RESTARTING && (action->flags & SA_RESTART)))
		return;
	regs->rax = -EINTR;
	regs->rip += CALL_LENGTH;
}
