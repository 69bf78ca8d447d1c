// SPDX-License-Identifier: GPL-2.0
/*
 * The parent makes the child's struct thread and claims its tracer. The child waits until its birth
 * is in the parent's log, or a reader could not tell which mappings it has.
 */
#include <linux/rseq.h>
#include <linux/sched.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/guest.h"
#include "base/switch.h"
#include "base/thread.h"
#include "cache/changes.h"
#include "cache/flush.h"
#include "cache/versions.h"
#include "calls/clone.h"
#include "emu/ids_ask.h"
#include "signals/actions.h"
#include "signals/leave.h"
#include "signals/masks.h"
#include "signals/moments.h"

void (*task_main)(struct thread *thread);

/* What a child needs to know. It lies in the child's page @low, after what its first calls use. */
struct birth_plan {
	struct emu_tracer *parent_tracer;
	pid_t parent_tid;
	uint64_t flags;
	uint64_t mask;
	struct birth birth;
};

static struct birth_plan *plan_of(const struct thread *child)
{
	return (struct birth_plan *)(child->low + PAGE / 2);
}

/* For the parent, or the child of a vfork. @id is as either of them knows it. */
static void announce(const struct birth_plan *plan, struct emu_tracer *tracer, pid_t id)
{
	struct emu_tracer *parent = plan->parent_tracer;
	struct birth birth = plan->birth;
	struct dstrace_log_fork fork = {};

	birth.tid = ids_translate(space.pool, parent, id);
	birth.pid = plan->flags & CLONE_THREAD ? parent->pid : birth.tid;
	fork.child_pid = birth.pid;
	fork.child_tid = birth.tid;
	if (birth.tid > 0)
		tracer_log(space.pool, parent, DSTRACE_LOG_FORK, &fork.header, sizeof(fork));
	tracer_begin(space.pool, tracer, &birth);
}

/* False if the parent was killed first, or the trace is over. */
static bool wait_for_announcement(const struct birth_plan *plan, struct emu_tracer *tracer)
{
	const struct emu_tracer *parent = plan->parent_tracer;

	while (shared_load(&tracer->state) == TRACER_CLAIMED && pool_is_read(space.pool) &&
	       parent->tid == plan->parent_tid && !shared_load(&parent->control.ended))
		shared_wait((uint32_t *)&tracer->state, TRACER_CLAIMED, LIVENESS_PERIOD_US);
	return shared_load(&tracer->state) >= TRACER_NEW;
}

/* In a copy of the address space, where the child runs on a stack of its own as well. */
static void forget_other_threads(struct thread *child)
{
	for (struct thread *thread = space.threads, *next; thread; thread = next) {
		next = thread->next;
		if (thread != child)
			thread_free(thread);
	}
	space.lock = (struct lock){};
}

static void begin_child(struct thread *thread)
{
	const struct birth_plan *plan = plan_of(thread);
	bool is_settled;

	if (!(plan->flags & CLONE_VM))
		forget_other_threads(thread);
	if (plan->flags & CLONE_CLEAR_SIGHAND)
		actions_clear(thread->process);
	if (plan->flags & CLONE_VFORK)
		announce(plan, thread->tracer, sys(gettid));
	else if (!wait_for_announcement(plan, thread->tracer))
		thread->tracer = NULL;
	is_settled = thread_settle(thread);
	mask_set(plan->mask);
	if (!is_settled) {
		if (!thread->tracer && pool_is_read(space.pool))
			pool_miss(space.pool, MISS_NO_ID);
		thread->in_kernel = true;
		leave(thread, MISS_NO_MEMORY);
	}
	thread->tracer->nested |= thread->tracer->tid != thread->tid;
	lock(&space.lock);
	thread->traced_tid = thread->tracer->tid;
	/* With a cache of its own, it saves pages afresh as it runs them. */
	if (!(plan->flags & CLONE_THREAD) && !versions_repeat(thread) && !(plan->flags & CLONE_VM))
		cache_flush(thread);
	unlock(&space.lock);
	task_main(thread);
}

/* Tasks that shared our memory as other processes, and have died or made an exec. With the lock. */
static void free_the_dead(const struct thread *self)
{
	for (struct thread *thread = space.threads, *next; thread; thread = next) {
		next = thread->next;
		if (thread->pid && thread->pid != self->pid && !thread->in_vfork &&
		    !thread_is_traced(thread) && sys(tgkill, thread->pid, thread->tid, 0) == -ESRCH)
			thread_free(thread);
	}
}

/* NULL if there is no room. Else it has taken the lock. */
static struct thread *prepare_child(const struct call *call, uint64_t flags, uint64_t sp)
{
	struct thread *parent = call->thread, *child = thread_create();
	struct birth_plan *plan;

	if (!child)
		return NULL;
	plan = plan_of(child);
	*plan = (struct birth_plan){ .parent_tracer = parent->tracer,
				     .parent_tid = parent->traced_tid,
				     .flags = flags,
				     .birth.nested = parent->tracer->nested };
	sys(prctl, PR_GET_NAME, plan->birth.name);
	child->regs = parent->regs;
	call_complete(call, &child->regs, 0);
	child->regs.rsp = sp ?: parent->regs.rsp;
	child->stack_top = sp ?: parent->stack_top;
	child->blocked = parent->blocked;
	child->in_vfork = flags & CLONE_VFORK;
	if ((flags & (CLONE_VM | CLONE_VFORK)) != CLONE_VM)
		child->alternate = parent->alternate;
	if (!(flags & CLONE_VM)) {
		child->rseq = parent->rseq;
		child->rseq_signature = parent->rseq_signature;
	}
	child->tracer = tracer_claim(space.pool, parent->tracer->pid);

	lock(&space.lock);
	free_the_dead(parent);
	if ((flags & (CLONE_VM | CLONE_THREAD)) == CLONE_VM && !space.lock.home)
		space.lock.home = parent->pid;
	child->process = flags & CLONE_SIGHAND ? parent->process
			 : child->tracer       ? process_create(parent->process)
					       : NULL;
	if (child->tracer && child->process) {
		thread_list(child);
		return child;
	}
	if (child->tracer)
		tracer_unclaim(child->tracer);
	thread_free(child);
	unlock(&space.lock);
	return NULL;
}

/* @call names no stack for the child; @sp is the one that the program has asked for, or 0. */
static long make_task(struct call *call, uint64_t flags, uint64_t sp)
{
	struct thread *parent = call->thread, *child;
	/* A parent may wait long in a vfork, and a signal with no handler must still be able to end
	 * it. */
	uint64_t mask, blocked = flags & CLONE_VFORK ? parent->process->caught : UINT64_MAX;
	struct emu_tracer *tracer;
	struct birth_plan plan;
	bool is_first;
	long result;

	child = prepare_child(call, flags, sp);
	if (!child)
		leave(parent, MISS_NO_ROOM);
	tracer = child->tracer;
	if (flags & CLONE_VFORK)
		blocked &= ~actions_let_end(parent->process, true);
	is_first = mask_block_first(parent, blocked, &mask);
	result = is_first && !parent->process->leaving ? 0 : CALL_ABORTED;
	plan_of(child)->mask = mask;
	plan = *plan_of(child);
	/* A copy of the address space must not catch another thread in the middle of a change. */
	if (flags & CLONE_VM)
		unlock(&space.lock);
	if (!result)
		result = clone_on_stack(call->compat, call->number, call->args,
					thread_stack_top(child), begin_child, child);
	if (failed(result))
		tracer_unclaim(tracer);
	else if (!(flags & CLONE_VFORK))
		announce(&plan, tracer, result);

	if (failed(result) || (flags & (CLONE_VM | CLONE_VFORK)) != CLONE_VM) {
		bool died_in_change =
			(flags & CLONE_VM) &&
			lock_after_death(&space.lock, thread_memory(child), OWN_STACK_SIZE);

		thread_free(child);
		if (flags & CLONE_VFORK)
			actions_let_end(parent->process, false);
		call->must_leave = died_in_change && !change_start_over(parent);
		unlock(&space.lock);
	}
	mask_set(mask);
	/* A signal that has got a handler meanwhile was not blocked, and has found our mask. */
	if (is_first && shared_load(&parent->holding))
		parent->held.context.mask = mask;
	return result;
}

long call_fork(struct call *call)
{
	return make_task(call, 0, 0);
}

long call_vfork(struct call *call)
{
	return make_task(call, CLONE_VM | CLONE_VFORK, 0);
}

long call_clone(struct call *call)
{
	uint64_t sp = call->args[1];

	call->args[1] = 0;
	return make_task(call, (uint32_t)call->args[0], sp);
}

long call_clone3(struct call *call)
{
	struct clone_args *args = (struct clone_args *)call->thread->low;
	size_t size = call->args[1];
	uint64_t sp;

	/* The kernel refuses all of these. */
	if (size < CLONE_ARGS_SIZE_VER0 || size > PAGE || !guest_read(args, call->args[0], size) ||
	    !args->stack != !args->stack_size)
		return call_kernel(call);
	sp = args->stack + args->stack_size;
	args->stack = args->stack_size = 0;
	call->args[0] = (uintptr_t)args;
	return make_task(call, args->flags, sp);
}

static long end_task(struct call *call, bool is_whole_process)
{
	struct thread *thread = call->thread;
	uint64_t mask;

	if (!mask_block_first(thread, UINT64_MAX, &mask)) {
		mask_set(mask);
		return CALL_ABORTED;
	}
	lock(&space.lock);
	moment_log_exit(thread, (call->args[0] & 0xff) << 8, is_whole_process);
	tracer_finish(space.pool, thread->tracer);
	thread->tracer = NULL;
	if (!is_whole_process && !thread->in_vfork)
		thread_unlist(thread);
	unlock(&space.lock);
	unmap_and_exit(thread_memory(thread),
		       is_whole_process || thread->in_vfork ? 0 : THREAD_SIZE, call->compat,
		       call->number, call->args[0]);
}

long call_exit(struct call *call)
{
	return end_task(call, false);
}

long call_exit_group(struct call *call)
{
	return end_task(call, true);
}

long call_rseq(struct call *call)
{
	long result = call_kernel(call);

	if (!result) {
		call->thread->rseq = call->args[2] & RSEQ_FLAG_UNREGISTER ? 0 : call->args[0];
		call->thread->rseq_signature = call->args[3];
	}
	return result;
}
