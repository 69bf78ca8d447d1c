// SPDX-License-Identifier: GPL-2.0
#include "signals/parting.h"
#include "base/libc.h"
#include "base/notes.h"
#include "base/thread.h"
#include "capture/capture.h"
#include "signals/masks.h"
#include "signals/moments.h"

/* For a thread that is kept from running, as by a debugger. */
#define PATIENCE_NS 5000000000ULL
#define NAP_NS	    200000

/* Returns whether all have had their look. */
static bool look_at_others(const struct thread *self, int signal)
{
	bool all = true;

	lock(&space.lock);
	for_each_thread(other) {
		if (other->pid != self->pid || !thread_is_traced(other))
			continue;
		if (begin_parting(other))
			shared_store(&other->parting, moment_log_blocked(other, signal)
							      ? PARTING_DONE
							      : PARTING_DUE);
		if (shared_load(&other->parting) == PARTING_DONE)
			continue;
		shared_store(&other->tracer->look_due, true);
		all = false;
	}
	unlock(&space.lock);
	return all;
}

static void look_at_self(struct thread *thread, int signal)
{
	if (begin_parting(thread)) {
		moment_log_look(thread, signal);
		shared_store(&thread->parting, PARTING_DONE);
	}
	journal_enter_kernel(thread, NOTE_INTERRUPT);
}

void parting_join(struct thread *thread)
{
	mask_set(ALL_BUT_FAULTS);
	look_at_self(thread, thread->process->parting_signal);
	for (;;)
		nap(PATIENCE_NS / 10);
}

void parting_begin(struct thread *thread, int signal)
{
	uint64_t since = now_ns();

	mask_set(ALL_BUT_FAULTS);
	/* Another thread may have begun to look at this one, while it was still in its call. */
	lock(&space.lock);
	thread->process->parting_signal = thread->process->parting_signal ?: signal;
	signal = thread->process->parting_signal;
	unlock(&space.lock);
	look_at_self(thread, signal);
	while (!look_at_others(thread, signal) && pool_is_read(space.pool) &&
	       now_ns() - since < PATIENCE_NS)
		nap(NAP_NS);

	lock(&space.lock);
	moment_log_exit(thread, signal, true);
	unlock(&space.lock);
	thread->held.info.si_signo = signal;
	/* Again, if another thread has just set a handler. */
	for (;;) {
		sys(rt_sigaction, signal, &(struct action){ .handler = DEFAULT_HANDLER }, 0,
		    sizeof(uint64_t));
		signal_again(thread, &thread->held.info);
		mask_set(~BIT_OF(signal));
	}
}

void parting_take(struct thread *thread, uint64_t handler)
{
	int signal = thread->holding;

	/* The first process of a namespace gets only the signals that it handles. */
	if (handler == DEFAULT_HANDLER && thread->pid != 1)
		parting_begin(thread, signal);
	if (handler > IGNORE_HANDLER && asks_to_end(signal, true) &&
	    thread->handled_looks++ < DSTRACE_MAX_HANDLED_LOOKS)
		moment_log_look(thread, signal);
}
