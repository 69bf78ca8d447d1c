// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "base/switch.h"
#include "base/thread.h"
#include "base/zone.h"
#include "signals/actions.h"
#include "signals/catch.h"
#include "signals/masks.h"

#define RT_SIGACTION_32	    174
#define FLAG_EXPOSE_TAGBITS 0x800

/* The kernel acts on these before it calls any handler. */
#define KERNELS_FLAGS (SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT)
#define KNOWN_FLAGS                                                                            \
	(KERNELS_FLAGS | SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESETHAND | FLAG_RESTORER | \
	 FLAG_EXPOSE_TAGBITS)

static void tell_kernel(int signal, const struct action *action, struct action *old)
{
	sys(rt_sigaction, signal, action, old, sizeof(uint64_t));
}

/* A signal that dumps core is caught to note the crash, and to give the dump the program's state.
 */
static bool must_catch(int signal, const struct action *action)
{
	return action->handler > IGNORE_HANDLER || (BIT_OF(signal) & ALWAYS_CAUGHT) ||
	       (action->handler == DEFAULT_HANDLER &&
		(BIT_OF(signal) & (DUMPS_CORE | ASKS_TO_END)));
}

static void install(struct process *process, int signal, struct action action)
{
	struct action ours = {
		.handler = (uintptr_t)catch_signal,
		.flags = SA_SIGINFO | SA_ONSTACK | FLAG_RESTORER |
			 (action.handler > IGNORE_HANDLER ? action.flags & KERNELS_FLAGS
							  : SA_RESTART),
		.restorer = (uintptr_t)signal_restorer,
		.mask = UINT64_MAX,
	};

	action.flags &= KNOWN_FLAGS;
	action.mask &= ~UNBLOCKABLE;
	process->actions[signal - 1] = action;
	process->caught &= ~BIT_OF(signal);
	if (must_catch(signal, &action))
		process->caught |= BIT_OF(signal);
	tell_kernel(signal, process->caught & BIT_OF(signal) ? &ours : &action, NULL);
}

struct process *process_create(const struct process *model)
{
	struct process *process =
		map_own(thread_next_hint(), sizeof(*process), PROT_READ | PROT_WRITE, 0);

	if (process && model) {
		*process = (struct process){ .caught = model->caught, .limits = model->limits };
		for (int i = 0; i < SIGNAL_COUNT; i++)
			process->actions[i] = model->actions[i];
	}
	if (process && !model)
		process->limits = space.first_limits;
	for (int signal = 1; process && !model && signal <= SIGNAL_COUNT; signal++) {
		struct action *action = &process->actions[signal - 1];

		tell_kernel(signal, NULL, action);
		if (must_catch(signal, action))
			install(process, signal, *action);
	}
	return process;
}

/* As the kernel would, were it told to ignore the signal. Only a blocked one stays pending. */
static void discard_pending(int signal)
{
	uint64_t set = BIT_OF(signal) & mask_change(SIG_BLOCK, 0);

	while (set && sys(rt_sigtimedwait, &set, 0, &(struct timespec){}, sizeof(set)) > 0)
		;
}

void action_swap(struct process *process, int signal, const struct action *action,
		 struct action *old)
{
	if (old)
		*old = process->actions[signal - 1];
	if (!action)
		return;
	install(process, signal, *action);
	if (action->handler == IGNORE_HANDLER && (BIT_OF(signal) & ALWAYS_CAUGHT))
		discard_pending(signal);
}

void actions_clear(struct process *process)
{
	for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
		struct action *action = &process->actions[signal - 1];

		*action = (struct action){ .handler = action->handler == IGNORE_HANDLER };
		if (must_catch(signal, action))
			install(process, signal, *action);
		else
			process->caught &= ~BIT_OF(signal);
	}
}

uint64_t actions_let_end(struct process *process, bool lets)
{
	uint64_t signals = 0;

	for (int signal = 1; signal <= SIGTERM && !process->leaving; signal++) {
		const struct action *action = &process->actions[signal - 1];

		if (!(BIT_OF(signal) & ASKS_TO_END) || action->handler != DEFAULT_HANDLER)
			continue;
		signals |= BIT_OF(signal);
		if (lets)
			tell_kernel(signal, action, NULL);
		else
			install(process, signal, *action);
	}
	return signals;
}

/* A handler gets the kind of frame of the call that has set it. */
void action_restore(struct thread *thread, int signal)
{
	const struct action *action = &thread->process->actions[signal - 1];
	struct action_32 *narrow = (struct action_32 *)thread->low;

	if (space.wide || action->handler <= IGNORE_HANDLER) {
		tell_kernel(signal, action, NULL);
		return;
	}
	*narrow = (struct action_32){ action->handler, action->flags, action->restorer,
				      action->mask };
	sys_32(RT_SIGACTION_32, signal, (uintptr_t)narrow, 0, sizeof(uint64_t));
}

static void for_ignored(struct thread *thread, bool ignores)
{
	lock(&space.lock);
	thread->in_exec = ignores;
	for (int signal = 1; signal <= SIGSYS; signal++) {
		const struct action *action = &thread->process->actions[signal - 1];

		if (!(BIT_OF(signal) & ALWAYS_CAUGHT) || action->handler != IGNORE_HANDLER)
			continue;
		if (ignores)
			tell_kernel(signal, action, NULL);
		else
			install(thread->process, signal, *action);
	}
	unlock(&space.lock);
}

void signals_before_exec(struct thread *thread)
{
	for_ignored(thread, true);
	if (thread->blocked)
		mask_change(SIG_BLOCK, thread->blocked);
}

void signals_after_failed_exec(struct thread *thread)
{
	for_ignored(thread, false);
	if (thread->blocked)
		mask_change(SIG_UNBLOCK, thread->blocked);
}
