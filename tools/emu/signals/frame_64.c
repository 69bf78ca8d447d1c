// SPDX-License-Identifier: GPL-2.0
#include "signals/frame_64.h"
#include "base/guest.h"
#include "signals/catch.h"
#include "signals/masks.h"
#include "signals/stacks.h"

struct frame {
	uint64_t restorer;
	struct context context;
	siginfo_t info;
};

bool frame_push_64(struct thread *thread, const struct action *action, uint64_t mask)
{
	const struct held_signal *held = &thread->held;
	struct frame frame = { action->restorer, held->context, held->info };
	size_t size = fpstate_size(held->fpstate);
	uint64_t bottom, fpstate = (frame_top(thread, action, &bottom) - size) & -64;
	/* As just after a call. */
	uint64_t sp = ((fpstate - sizeof(frame)) & -16) - sizeof(uint64_t);
	struct regs *regs = &thread->regs;

	frame.context.stack = thread->alternate;
	frame.context.regs = *regs;
	frame.context.fpstate = fpstate;
	frame.context.mask = frame.context.old_mask = mask;
	if (sp < bottom || !(action->flags & FLAG_RESTORER) ||
	    !guest_write(fpstate, held->fpstate, size) || !guest_write(sp, &frame, sizeof(frame)))
		return false;
	regs->rsp = sp;
	regs->rax = 0;
	regs->rdi = held->info.si_signo;
	regs->rsi = sp + offsetof(struct frame, info);
	regs->rdx = sp + offsetof(struct frame, context);
	return true;
}

/* The handler's return has taken the restorer off the stack. */
bool frame_pop_64(const struct thread *thread, struct context *context)
{
	return guest_read(context, thread->regs.rsp, sizeof(*context));
}
