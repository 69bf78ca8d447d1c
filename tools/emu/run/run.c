// SPDX-License-Identifier: GPL-2.0
#include "run/run.h"
#include "base/switch.h"
#include "cache/changes.h"
#include "cache/flush.h"
#include "cache/zones.h"
#include "calls/clone.h"
#include "calls/table.h"
#include "run/loop.h"
#include "signals/actions.h"
#include "signals/leave.h"
#include "signals/masks.h"

bool run_prepare(void)
{
	zones_place();
	calls_prepare();
	task_main = run_loop;
	return cache_flush(NULL);
}

/* A thread that went ahead could leave again, with no thought of those that are not yet listed. */
static void wait_for_all(void)
{
	uint32_t left = __atomic_sub_fetch(&space.awaited, 1, __ATOMIC_SEQ_CST);

	if (!left)
		sys(futex, &space.awaited, FUTEX_WAKE_PRIVATE, INT_MAX);
	for (; left; left = shared_load(&space.awaited))
		sys(futex, &space.awaited, FUTEX_WAIT_PRIVATE, left);
}

static void begin(struct thread *thread)
{
	bool has_room;

	sys(sigaltstack, 0, &thread->alternate);
	thread->traced_tid = thread->tracer->tid;
	has_room = thread_settle(thread);

	lock(&space.lock);
	thread->process = space.threads ? space.threads->process : process_create(NULL);
	thread_list(thread);
	/* What ran before we came may have patched any page. */
	if (!thread->next)
		has_room &=
			change_mapped(thread, 0, UINT64_MAX, space.attached ? REGION_SAVED : 0, -1);
	unlock(&space.lock);
	if (space.attached)
		wait_for_all();

	mask_set(thread->waiting_mask & ~ALWAYS_CAUGHT);
	if (!has_room)
		leave(thread, MISS_NO_MEMORY);
	run_loop(thread);
}

void run_thread(struct thread *thread, uint64_t mask)
{
	thread->blocked = mask & ALWAYS_CAUGHT;
	thread->waiting_mask = mask;
	call_on_stack(thread_stack_top(thread), begin, thread);
}
