// SPDX-License-Identifier: GPL-2.0
#include "signals/stacks.h"
#include "signals/masks.h"

#define SMALLEST_STACK 2048
#define RED_ZONE       128

static bool is_on_alternate(const struct thread *thread, uint64_t sp)
{
	const stack_t *stack = &thread->alternate;

	return !(stack->ss_flags & FLAG_AUTODISARM) &&
	       sp - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

stack_t alternate_describe(const struct thread *thread, uint64_t sp)
{
	stack_t stack = thread->alternate;

	stack.ss_flags &= FLAG_AUTODISARM;
	stack.ss_flags |= !stack.ss_size ? SS_DISABLE : is_on_alternate(thread, sp) * SS_ONSTACK;
	return stack;
}

long alternate_set(struct thread *thread, stack_t stack, uint64_t sp)
{
	unsigned int mode = stack.ss_flags & ~FLAG_AUTODISARM;

	if (is_on_alternate(thread, sp))
		return -EPERM;
	if (mode && mode != SS_DISABLE && mode != SS_ONSTACK)
		return -EINVAL;
	if (mode == SS_DISABLE)
		stack = (stack_t){ .ss_flags = stack.ss_flags };
	else if (stack.ss_size < SMALLEST_STACK)
		return -ENOMEM;
	thread->alternate = stack;
	return 0;
}

uint64_t frame_top(const struct thread *thread, const struct action *action, uint64_t *bottom)
{
	uint64_t sp = thread->regs.rsp - (space.wide ? RED_ZONE : 0);
	const stack_t *stack = &thread->alternate;
	bool enters =
		(action->flags & SA_ONSTACK) && stack->ss_size && !is_on_alternate(thread, sp);

	*bottom = enters || is_on_alternate(thread, thread->regs.rsp) ? (uintptr_t)stack->ss_sp + 1
								      : 0;
	return enters ? (uintptr_t)stack->ss_sp + stack->ss_size : sp;
}
