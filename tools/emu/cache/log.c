// SPDX-License-Identifier: GPL-2.0
#include "cache/log.h"
#include "base/thread.h"

static bool is_first_of_process(const struct thread *wanted)
{
	for_each_thread(thread) {
		if (thread_is_traced(thread) && thread->tracer->pid == wanted->tracer->pid)
			return thread == wanted;
	}
	return false;
}

void log_change_locked(struct thread *thread, unsigned int type, struct dstrace_log_header *record,
		       size_t size)
{
	bool is_shared = false;

	for_each_thread(other) {
		if (other == thread || !thread_is_traced(other))
			continue;
		tracer_mark(space.pool, other->tracer);
		is_shared |= other->tracer->pid != thread->tracer->pid;
	}
	tracer_log(space.pool, thread->tracer, type, record, size);
	if (!is_shared || type == DSTRACE_LOG_RENAME)
		return;
	/* A reader gives each process an address space of its own, even after a vfork. */
	for_each_thread(other) {
		if (thread_is_traced(other) && other->tracer->pid != thread->tracer->pid &&
		    is_first_of_process(other))
			tracer_log(space.pool, other->tracer, type, record, size);
	}
}

void log_change(struct thread *thread, unsigned int type, struct dstrace_log_header *record,
		size_t size)
{
	lock(&space.lock);
	log_change_locked(thread, type, record, size);
	unlock(&space.lock);
}
