// SPDX-License-Identifier: GPL-2.0
#include "base/notes.h"
#include "base/libc.h"

static void append(struct thread *thread, uint64_t event)
{
	int32_t index = thread->slots->index;

	*(uint64_t *)((char *)thread->slots + index) = event;
	__atomic_store_n(&thread->slots->index, index + sizeof(event), __ATOMIC_RELEASE);
}

/* Returns whether a new step has begun. The end of the trace is noticed through the pool. */
static bool make_room(struct thread *thread)
{
	if (thread->slots->index)
		return false;
	tracer_next_step(space.pool, thread->tracer);
	append(thread, make_note(NOTE_TIME, now_ns()));
	return true;
}

void journal_add(struct thread *thread, uint64_t event)
{
	make_room(thread);
	append(thread, event);
}

void journal_enter_kernel(struct thread *thread, enum journal_note how)
{
	if (thread->in_kernel)
		return;
	thread->in_kernel = true;
	journal_add(thread, make_event(pass_tag(0), thread->regs.rip));
	journal_add(thread, make_note(NOTE_TIME, now_ns()));
	journal_add(thread, make_note(how, thread->regs.rip));
}

void journal_resume(struct thread *thread)
{
	if (thread->in_kernel) {
		journal_add(thread, make_note(NOTE_TIME, now_ns()));
		journal_add(thread, make_note(NOTE_RESUME, thread->regs.rip));
		thread->in_kernel = false;
	}
	if (make_room(thread))
		append(thread, make_event(pass_tag(0), thread->regs.rip));
}
