// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/switch.h"
#include "base/thread.h"
#include "cache/zones.h"
#include "signals/catch.h"
#include "signals/cut.h"
#include "signals/masks.h"
#include "signals/poke.h"

size_t fpstate_size(const void *fpstate)
{
	const struct _fpx_sw_bytes *more =
		(const void *)((const char *)fpstate + sizeof(struct _fpstate) - sizeof(*more));

	return more->magic1 == FP_XSTATE_MAGIC1 ? more->extended_size : sizeof(struct _fpstate);
}

static bool is_at(const struct context *context, const char *label)
{
	return context->regs.rip == (uintptr_t)label;
}

static bool is_within(const struct context *context, const char *start, const char *end)
{
	return context->regs.rip >= (uintptr_t)start && context->regs.rip < (uintptr_t)end;
}

static bool is_in_image(const struct context *context)
{
	return context->regs.rip - space.image < space.image_size;
}

static bool is_after_call(const struct context *context)
{
	return is_at(context, call_64_return) || is_at(context, call_32_return);
}

/* A program can queue itself a signal with any code, and that arrives at the end of a system call.
 */
static bool is_forced(const siginfo_t *info, const struct context *context)
{
	if (!(BIT_OF(info->si_signo) & ALWAYS_CAUGHT) || info->si_code <= 0)
		return false;
	if (is_after_call(context))
		return info->si_signo == SIGSYS &&
		       (uintptr_t)info->si_call_addr == context->regs.rip;
	if (is_at(context, load_context_return))
		return info->si_code == SI_KERNEL;
	return !is_at(context, sys_call_return);
}

static void return_from_cache(const struct thread *thread, struct context *context, int result)
{
	context->regs.rip = (uintptr_t)left_cache;
	context->regs.rsp = thread->own_stack;
	context->regs.rax = result;
	context->regs.rflags = PLAIN_FLAGS;
	context->cs = CODE_64_SELECTOR;
}

/* Anywhere else, the thread is on its way to a look at @holding. */
static void turn_back(struct thread *thread, struct context *context)
{
	bool restarts = (long)context->regs.rax == -EINTR && is_after_call(context) &&
			cut_is_unseen(thread);

	if (is_within(context, entering, entering_end)) {
		return_from_cache(thread, context, NEVER_ENTERED);
	} else if (zone_holds(&zones[ZONE_CODE], context->regs.rip) ||
		   (thread->probing && !is_in_image(context))) {
		thread->regs = context->regs;
		return_from_cache(thread, context, LEFT_BY_SIGNAL);
	} else if (restarts) {
		context->regs.rax = ABORTED;
		if (space.wide && is_at(context, call_64_return))
			cut_note_failed(thread);
	} else if (is_within(context, call_64_window, call_64_return)) {
		/* SYSCALL has put its return address there. */
		if (space.wide && context->regs.rcx == (uintptr_t)call_64_return)
			cut_note_rewound(thread);
		context->regs.rip = (uintptr_t)call_64_abort;
	} else if (is_within(context, call_32_window, call_32_return)) {
		context->regs.rip = (uintptr_t)call_32_abort;
	} else if (is_within(context, load_context_window, load_context_abort)) {
		context->regs.rip = (uintptr_t)load_context_abort;
	}
}

/* After a fault in a restartable sequence, the kernel has moved on to its way out. */
static bool is_own_fault(const struct thread *thread, const struct context *context)
{
	return !thread->probing && !zone_holds(&zones[ZONE_CODE], context->regs.rip) &&
	       !zone_holds(&zones[ZONE_COLD], context->regs.rip) && !is_after_call(context) &&
	       !is_at(context, load_context_return) && !is_at(context, raise_int3_return) &&
	       !is_at(context, raise_int1_return);
}

/* From the end of a delivery until the program has its own mask again. */
static bool is_handing_back(const struct context *context)
{
	return (context->mask | UNBLOCKABLE) == ALL_BUT_FAULTS;
}

/* With too many signals queued, the kernel sends a poke without what marks it as one. */
static void mend_poke(const struct thread *thread, siginfo_t *info, const struct context *context)
{
	bool is_its_own = (context->mask | UNBLOCKABLE) == ~BIT_OF(POKE_SIGNAL);

	if (info->si_signo == POKE_SIGNAL && info->si_code == SI_USER && !info->si_pid &&
	    (is_its_own || is_poke_due(thread)))
		*info = poke_info(POKE_ONLY);
}

void catch_signal(int signal, siginfo_t *info, struct context *context)
{
	struct thread *thread = thread_of_signal_stack(&context->stack);
	struct held_signal *held = &thread->held;
	bool forced = is_forced(info, context);

	/* The kernel leaves the program's alignment flag set. */
	__builtin_ia32_writeeflags_u64(PLAIN_FLAGS);
	if (forced && is_at(context, guest_copy_move)) {
		context->regs.rip = (uintptr_t)guest_copy_moved;
		return;
	}
	/* It faults again, and the core dump shows where. */
	if (forced && is_own_fault(thread, context)) {
		sys(rt_sigaction, signal, &(struct action){ .handler = DEFAULT_HANDLER }, 0,
		    sizeof(uint64_t));
		return;
	}
	if (!forced && !(BIT_OF(signal) & ALL_BUT_FAULTS))
		space.may_block_faults = true;
	mend_poke(thread, info, context);
	if (thread->holding || (!forced && is_handing_back(context))) {
		context->mask |= BIT_OF(signal);
		signal_again(thread, info);
		return;
	}
	held->info = *info;
	held->forced = forced;
	held->context = *context;
	memcpy(held->fpstate, (void *)context->fpstate,
	       MIN(fpstate_size((void *)context->fpstate), sizeof(held->fpstate)));
	held->has_stale_vectors = thread->in_decoder;
	thread->holding = signal;
	context->mask |= ALL_BUT_FAULTS;
	turn_back(thread, context);
	cut_keep_deadline(thread, context);
}

void held_complete(struct thread *thread)
{
	struct _xstate *state = (struct _xstate *)thread->held.fpstate;
	const uint64_t has_sse = 2;

	if (!thread->held.has_stale_vectors)
		return;
	memcpy(state->fpstate._xmm, thread->vectors, sizeof(thread->vectors));
	state->xstate_hdr.xstate_bv |= has_sse;
}
