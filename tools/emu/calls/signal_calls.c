// SPDX-License-Identifier: GPL-2.0
#include "calls/signal_calls.h"
#include "base/guest.h"
#include "base/switch.h"
#include "base/thread.h"
#include "signals/actions.h"
#include "signals/deliver.h"
#include "signals/frame_32.h"
#include "signals/frame_64.h"
#include "signals/leave.h"
#include "signals/masks.h"
#include "signals/stacks.h"

/* Those that a handler may change: the arithmetic ones, TF, DF, RF and AC. */
#define PROGRAMS_FLAGS 0x50dd5

#define SIGNAL_32	  48
#define RT_SIGPROCMASK_32 175

static long swap_action(const struct call *call, const struct action *action, struct action *old)
{
	int signal = call->args[0];
	long refusal = call->number == SIGNAL_32 && call->compat ? 0 : call_filters(call, 1);

	if (refusal)
		return refusal;
	if (signal < 1 || signal > SIGNAL_COUNT || (action && (BIT_OF(signal) & UNBLOCKABLE)))
		return -EINVAL;
	lock(&space.lock);
	/* A signal that is held must meet the action that it came under. */
	if (!shared_load(&call->thread->holding) && !call->thread->process->leaving)
		action_swap(call->thread->process, signal, action, old);
	else
		signal = 0;
	unlock(&space.lock);
	return signal ? 0 : CALL_ABORTED;
}

long call_rt_sigaction(struct call *call)
{
	uint64_t given = call->args[1], wanted = call->args[2];
	struct action action, old;
	struct action_32 narrow;
	long result;

	if (call->args[3] != sizeof(uint64_t))
		return -EINVAL;
	if (given && !(call->compat ? guest_read(&narrow, given, sizeof(narrow))
				    : guest_read(&action, given, sizeof(action))))
		return -EFAULT;
	if (given && call->compat)
		action = (struct action){ narrow.handler, narrow.flags, narrow.restorer,
					  narrow.mask };
	result = swap_action(call, given ? &action : NULL, &old);
	if (result || !wanted)
		return result;
	narrow = (struct action_32){ old.handler, old.flags, old.restorer, old.mask };
	return (call->compat ? guest_write(wanted, &narrow, sizeof(narrow))
			     : guest_write(wanted, &old, sizeof(old)))
		       ? 0
		       : -EFAULT;
}

long call_old_sigaction(struct call *call)
{
	struct {
		uint32_t handler, mask, flags, restorer;
	} narrow = {};
	uint64_t given = call->args[1], wanted = call->args[2];
	struct action action, old;
	long result;

	if (given && !guest_read(&narrow, given, sizeof(narrow)))
		return -EFAULT;
	action = (struct action){ narrow.handler, narrow.flags, narrow.restorer, narrow.mask };
	result = swap_action(call, given ? &action : NULL, &old);
	if (result || !wanted)
		return result;
	narrow = (typeof(narrow)){ old.handler, old.mask, old.flags, old.restorer };
	return guest_write(wanted, &narrow, sizeof(narrow)) ? 0 : -EFAULT;
}

long call_old_signal(struct call *call)
{
	struct action action = { call->args[1], SA_RESETHAND | SA_NODEFER, 0, 0 }, old = {};

	return swap_action(call, &action, &old) ?: (long)old.handler;
}

/* Each mask has @size bytes. */
static long change_mask(struct call *call, size_t size)
{
	uint64_t given = call->args[1], wanted = call->args[2], mask = 0, old;
	struct thread *thread = call->thread;
	uint64_t *real = (uint64_t *)thread->low;
	int how = call->args[0];
	long result;

	if (given && !guest_read(&mask, given, size))
		return -EFAULT;
	/* The old call knows only the first 32 signals. */
	if (given && how == SIG_SETMASK && size < sizeof(mask))
		mask |= mask_change(SIG_BLOCK, 0) >> 32 << 32;
	/* One of ALWAYS_CAUGHT that is pending comes again, and is then blocked for real once more.
	 */
	real[0] = how == SIG_UNBLOCK ? mask : mask & ~ALWAYS_CAUGHT;
	call->number = call->compat ? RT_SIGPROCMASK_32 : SYS_rt_sigprocmask;
	call->args[1] = given ? (uintptr_t)&real[0] : 0;
	call->args[2] = (uintptr_t)&real[1];
	call->args[3] = sizeof(*real);
	result = call_kernel(call);
	if (result)
		return result;
	old = real[1] | thread->blocked;
	if (given && how == SIG_UNBLOCK)
		thread->blocked &= ~mask;
	else if (given)
		thread->blocked = (how == SIG_BLOCK ? thread->blocked : 0) | (mask & ALWAYS_CAUGHT);
	return !wanted || guest_write(wanted, &old, size) ? 0 : -EFAULT;
}

long call_rt_sigprocmask(struct call *call)
{
	return call->args[3] == sizeof(uint64_t) ? change_mask(call, sizeof(uint64_t)) : -EINVAL;
}

long call_old_sigprocmask(struct call *call)
{
	return change_mask(call, sizeof(uint32_t));
}

long call_sigaltstack(struct call *call)
{
	uint64_t given = call->args[0], wanted = call->args[1], sp = call->thread->regs.rsp;
	stack_t stack, old = alternate_describe(call->thread, sp);
	long result = call_filters(call, 0);
	uint32_t narrow[3];

	if (result)
		return result;
	if (given && !(call->compat ? guest_read(narrow, given, sizeof(narrow))
				    : guest_read(&stack, given, sizeof(stack))))
		return -EFAULT;
	if (given && call->compat)
		stack = (stack_t){ (void *)(uintptr_t)narrow[0], narrow[1], narrow[2] };
	result = given ? alternate_set(call->thread, stack, sp) : 0;
	if (result || !wanted)
		return result;
	narrow[0] = (uintptr_t)old.ss_sp;
	narrow[1] = old.ss_flags;
	narrow[2] = old.ss_size;
	return (call->compat ? guest_write(wanted, narrow, sizeof(narrow))
			     : guest_write(wanted, &old, sizeof(old)))
		       ? 0
		       : -EFAULT;
}

/* The kernel loads the FPU state and the mask. The registers and the signal stack stay with us. */
static long return_from_handler(struct call *call, bool has_info)
{
	struct thread *thread = call->thread;
	struct context theirs, ours;

	if (!(call->compat ? frame_pop_32(thread, has_info, &theirs)
			   : frame_pop_64(thread, &theirs))) {
		signals_force_segv(thread);
		return 0;
	}
	if ((theirs.cs | 3) != (space.wide ? CODE_64_SELECTOR : CODE_32_SELECTOR))
		leave(thread, MISS_INSTRUCTION);
	ours = (struct context){
		.stack = thread_signal_stack(thread),
		.cs = CODE_64_SELECTOR,
		.ss = DATA_SELECTOR,
		.fpstate = theirs.fpstate,
		.mask = theirs.mask & ~ALWAYS_CAUGHT,
	};
	if (load_context(&ours, &thread->holding))
		return CALL_ABORTED;
	theirs.regs.rflags =
		(theirs.regs.rflags & PROGRAMS_FLAGS) | (thread->regs.rflags & ~PROGRAMS_FLAGS);
	thread->regs = theirs.regs;
	thread->blocked = theirs.mask & ALWAYS_CAUGHT;
	alternate_set(thread, theirs.stack, thread->regs.rsp);
	return CALL_REPLACED;
}

long call_rt_sigreturn(struct call *call)
{
	return return_from_handler(call, true);
}

long call_old_sigreturn(struct call *call)
{
	return return_from_handler(call, false);
}
