/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the translator adds to a journal, beside those of translated code. */
#ifndef DSTRACE_EMU_BASE_NOTES_H
#define DSTRACE_EMU_BASE_NOTES_H

#include "base/state.h"
#include "emu/journal.h"

void journal_add(struct thread *thread, uint64_t event);

/* The thread's next instruction has entered the kernel, or is kept from running. */
void journal_enter_kernel(struct thread *thread, enum journal_note how);

/* Leaves room for one more event, and the thread's address as the last. */
void journal_resume(struct thread *thread);

/* @back counts from 1. Only for what translated code has written, and the event before. */
static inline uint64_t *journal_event(const struct thread *thread, int back)
{
	return (uint64_t *)((char *)thread->slots + shared_load(&thread->slots->index)) - back;
}

static inline uint16_t pass_tag(unsigned int not_taken)
{
	return event_tag(EVENT_PASS, !space.wide, not_taken, 0);
}

static inline uint64_t make_note(enum journal_note note, uint64_t value)
{
	return make_event(event_tag(EVENT_NOTE, !space.wide, 0, note), value);
}

#endif
