// SPDX-License-Identifier: GPL-2.0
#include "signals/deliver.h"
#include "base/notes.h"
#include "base/switch.h"
#include "base/thread.h"
#include "cache/rseq.h"
#include "signals/actions.h"
#include "signals/catch.h"
#include "signals/cut.h"
#include "signals/frame_32.h"
#include "signals/frame_64.h"
#include "signals/leave.h"
#include "signals/masks.h"
#include "signals/moments.h"
#include "signals/parting.h"
#include "signals/poke.h"

static void release(struct thread *thread, uint64_t real_mask)
{
	thread->has_waiting_mask = false;
	shared_store(&thread->holding, 0);
	mask_set(real_mask);
}

/* Only rt_sigreturn can give a handler the fresh FPU state that it is owed. */
static void begin_handler(struct thread *thread, const struct action *action, uint64_t mask)
{
	struct context context = {
		.stack = thread_signal_stack(thread),
		.cs = CODE_64_SELECTOR,
		.ss = DATA_SELECTOR,
	};

	mask |= action->mask | (action->flags & SA_NODEFER ? 0 : BIT_OF(thread->holding));
	thread->blocked = mask & ALWAYS_CAUGHT;
	context.mask = mask & ~ALWAYS_CAUGHT;
	if (thread->alternate.ss_flags & FLAG_AUTODISARM)
		thread->alternate = (stack_t){ .ss_flags = SS_DISABLE };
	thread->regs.rip = action->handler;
	thread->regs.rflags &= ~(FLAG_DIRECTION | FLAG_RESUME | FLAG_TRAP);
	thread->has_waiting_mask = false;
	shared_store(&thread->holding, 0);
	load_context(&context, NULL);
}

static struct action take_action(struct thread *thread, bool is_blocked)
{
	struct action action, reset;

	lock(&space.lock);
	action_swap(thread->process, thread->holding, NULL, &action);
	if (!is_blocked && action.handler > IGNORE_HANDLER && (action.flags & SA_RESETHAND)) {
		reset = action;
		reset.handler = DEFAULT_HANDLER;
		action_swap(thread->process, thread->holding, &reset, NULL);
	}
	unlock(&space.lock);
	return action;
}

static void become_segv(struct thread *thread)
{
	thread->held.info = (siginfo_t){ .si_signo = SIGSEGV, .si_code = SI_KERNEL };
	thread->held.forced = true;
	thread->holding = SIGSEGV;
}

void signals_force_segv(struct thread *thread)
{
	/* Any signal will do to get a frame. One that comes first is as good, and comes again. */
	if (!shared_load(&thread->holding))
		raise_int3();
	if (!thread->held.forced)
		signal_again(thread, &thread->held.info);
	become_segv(thread);
}

/* Where the kernel has told of our instruction, it means the program's. */
static void mend_addresses(struct thread *thread)
{
	struct held_signal *held = &thread->held;

	if (held->forced && (uintptr_t)held->info.si_addr == held->context.regs.rip)
		held->info.si_addr = (void *)thread->regs.rip;
}

/* One that was sent to the process goes back there, where another thread may want it. */
static void keep_pending(const struct thread *thread)
{
	const siginfo_t *info = &thread->held.info;

	mask_change(SIG_BLOCK, BIT_OF(info->si_signo));
	if (info->si_code == SI_USER || info->si_code == SI_QUEUE)
		sys(rt_sigqueueinfo, thread->tid, info->si_signo, info);
	else
		signal_again(thread, info);
}

void signals_deliver(struct thread *thread)
{
	struct held_signal *held = &thread->held;
	uint64_t bit = BIT_OF(thread->holding), real = held->context.mask;
	uint64_t mask = real | thread->blocked;
	uint64_t present = thread->has_waiting_mask ? thread->waiting_mask : mask;
	bool is_blocked = present & bit & ALWAYS_CAUGHT;
	struct action action;

	held_complete(thread);
	if (is_poke(&held->info)) {
		if (held->info.si_int != POKE_ONLY)
			leave(thread, held->info.si_int);
		release(thread, real);
		return;
	}
	mend_addresses(thread);
	action = take_action(thread, is_blocked);
	if (held->forced && (is_blocked || action.handler <= IGNORE_HANDLER))
		leave_and_die(thread);
	/* The first process of a namespace gets only the signals that it handles. */
	if (!is_blocked && action.handler == DEFAULT_HANDLER && (bit & DUMPS_CORE) &&
	    thread->pid != 1)
		leave_and_die(thread);
	if (bit & ASKS_TO_END)
		parting_take(thread, action.handler);
	if (is_blocked || action.handler <= IGNORE_HANDLER) {
		/* The kernel keeps it until the mask changes, or applies an action that is new. */
		if (is_blocked)
			keep_pending(thread);
		else if (!(bit & (DUMPS_CORE | ASKS_TO_END)))
			signal_again(thread, &held->info);
		release(thread, real | (is_blocked ? bit : 0));
		return;
	}
	journal_enter_kernel(thread, NOTE_INTERRUPT);
	if (held->forced && thread->holding != SIGSYS)
		moment_log(thread, DSTRACE_AT_FAULT);
	rseq_abort(thread);
	cut_interrupt(thread, &action);
	if ((space.wide ? frame_push_64 : frame_push_32)(thread, &action, mask)) {
		begin_handler(thread, &action, present);
		return;
	}
	if (thread->holding == SIGSEGV)
		thread->blocked |= bit;
	thread->has_waiting_mask = false;
	become_segv(thread);
}
