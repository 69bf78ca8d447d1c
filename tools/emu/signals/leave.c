// SPDX-License-Identifier: GPL-2.0
/*
 * Signal handlers belong to the whole process, and a translated thread cannot live with the
 * program's, nor a native one with ours. So the threads gather first, and then all leave together.
 */
#include <limits.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/libc.h"
#include "base/notes.h"
#include "base/switch.h"
#include "base/thread.h"
#include "base/way_out.h"
#include "cache/footprint.h"
#include "cache/rseq.h"
#include "cache/zones.h"
#include "signals/actions.h"
#include "signals/catch.h"
#include "signals/leave.h"
#include "signals/masks.h"
#include "signals/moments.h"
#include "signals/poke.h"

/* A thread can be out of reach for any length of time, as in a vfork. It leaves when it can. */
#define PATIENCE_NS 2000000000ULL
#define NAP_NS	    200000

enum leaving {
	STAYING,
	GATHERING,
	RELEASED
};
enum parking {
	RUNNING,
	PARKED,
	DEPARTED
};

/* Seccomp might refuse its call. */
static bool has_way_out(const struct thread *thread)
{
	return space.wide && !thread->strict && !space.filtered;
}

/* One rt_sigreturn sets registers, mask and signal stack at once. It needs a signal's FPU state. */
static void hold_any_signal(struct thread *thread)
{
	uint64_t mask;

	if (!mask_block_first(thread, UINT64_MAX, &mask)) {
		held_complete(thread);
		return;
	}
	/* With the lock, our handler is sure to be there for as long as it takes. */
	lock(&space.lock);
	if (thread->process->leaving != RELEASED && !(thread->cut && has_way_out(thread)) &&
	    !poke(thread->pid, thread->tid, POKE_ONLY)) {
		mask_set(~BIT_OF(POKE_SIGNAL));
		mask_set(UINT64_MAX);
	}
	unlock(&space.lock);
	thread->held.context.mask = mask;
}

/* With the lock. */
static void end_trace(struct thread *thread, enum tracer_outcome outcome, enum pool_miss why)
{
	if (!thread->tracer)
		return;
	thread->tracer->miss = why;
	shared_store(&thread->tracer->outcome, outcome);
	await_pokes(thread->tracer);
	tracer_finish(space.pool, thread->tracer);
	thread->tracer = NULL;
}

static size_t count_before(const struct thread *self, enum parking wanted)
{
	size_t count = 0;

	lock(&space.lock);
	for_each_thread(thread) {
		if (thread != self && thread->process == self->process &&
		    shared_load(&thread->parked) < wanted)
			count++;
	}
	unlock(&space.lock);
	return count;
}

static bool wait_for_others(const struct thread *self, enum parking wanted)
{
	size_t count, fewest = SIZE_MAX;

	/* Time in which we are stopped does not count. */
	for (unsigned int naps = 0; (count = count_before(self, wanted)); naps++) {
		if (count < fewest) {
			fewest = count;
			naps = 0;
		}
		if (naps > PATIENCE_NS / NAP_NS)
			return false;
		nap(NAP_NS);
	}
	return true;
}

/* A recorder that detaches watches the rest, from one call to the next. @pid is as it knows us. */
static void wait_for_escort(pid_t pid)
{
	struct pool *pool = space.pool;

	while (pid && shared_load(&pool->escorted) == pid && pool_has_recorder(pool)) {
		shared_store(&pool->gathered, pid);
		nap(NAP_NS);
	}
}

/*
 * With the lock. The image and the stacks stay, since the threads are running on them; a recorder
 * that has attached takes those away. No child gets them meanwhile.
 */
static bool give_memory_back(const struct thread *self)
{
	for_each_thread(thread) {
		if (thread->process != self->process)
			return false;
	}
	for (enum zone_name name = 0; name < ZONE_COUNT; name++)
		zone_empty(&zones[name]);
	sys(madvise, space.image, space.image_size, MADV_DONTFORK);
	sys(madvise, self->process, sizeof(*self->process), MADV_DONTFORK);
	for_each_thread(thread)
		sys(madvise, thread_memory(thread), THREAD_SIZE, MADV_DONTFORK);
	return true;
}

static void release_all(struct thread *thread, pid_t recorded_pid)
{
	struct process *process = thread->process;
	bool all_are_here = wait_for_others(thread, PARKED), is_alone;

	lock(&space.lock);
	/* This discards the pokes that are still pending. */
	sys(rt_sigaction, POKE_SIGNAL, &(struct action){ .handler = IGNORE_HANDLER }, 0,
	    sizeof(uint64_t));
	for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
		if (process->caught & BIT_OF(signal))
			action_restore(thread, signal);
	}
	is_alone = all_are_here && give_memory_back(thread);
	wait_for_escort(recorded_pid);
	if (is_alone) {
		sys(munmap, space.pool, pool_size(space.pool));
		space.pool = NULL;
	}
	/* The child of a vfork takes no more memory, and its exec leaves ours behind. */
	if (is_alone || thread->in_vfork)
		footprint_apply(&process->limits, HARD_TOO);
	else
		footprint_apply(&process->limits, HARD_TOO | WITH_OURS);
	shared_store(&process->leaving, RELEASED);
	unlock(&space.lock);
	sys(futex, &process->leaving, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* Returns once the process has its own handlers again. The first to come says why. */
static void gather(struct thread *thread, enum tracer_outcome outcome, enum pool_miss why)
{
	struct process *process = thread->process;
	pid_t recorded_pid = thread->tracer ? thread->tracer->pid : 0;
	bool leads;

	lock(&space.lock);
	leads = process->leaving == STAYING;
	if (leads) {
		process->outcome = outcome;
		process->miss = why;
		shared_store(&process->leaving, GATHERING);
		for_each_thread(other) {
			if (other != thread && other->process == process &&
			    shared_load(&other->tid))
				poke(other->pid, other->tid, POKE_ONLY);
		}
	}
	end_trace(thread, process->outcome, process->miss);
	shared_store(&thread->parked, PARKED);
	unlock(&space.lock);

	if (leads)
		release_all(thread, recorded_pid);
	while (shared_load(&process->leaving) != RELEASED)
		sys(futex, &process->leaving, FUTEX_WAIT_PRIVATE, GATHERING);
}

/* No call of ours may follow but rt_sigreturn; see calls/seccomp.h. */
static void finish_departure(struct thread *thread)
{
	if (thread->strict)
		sys(prctl, PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	shared_store(&thread->parked, DEPARTED);
}

/* A recorder that is watching puts it back in the call that was cut. */
static NORETURN void depart_by_way_out(struct thread *thread, uint64_t mask)
{
	struct way_out way = way_out_make(&thread->regs, CODE_64_SELECTOR, mask);

	way.cut = thread->cut;
	thread->way_out = &way;
	sys(sigaltstack, &thread->alternate);
	finish_departure(thread);
	take_way_out(&way);
}

static NORETURN void depart(struct thread *thread)
{
	struct context *context = &thread->held.context;
	uint16_t cs = space.wide ? CODE_64_SELECTOR : CODE_32_SELECTOR;

	thread_unsettle();
	context->mask |= thread->blocked;
	if (thread->holding && !is_poke(&thread->held.info))
		signal_again(thread, &thread->held.info);
	if (has_way_out(thread) && (thread->cut || !thread->holding))
		depart_by_way_out(thread, context->mask);
	if (!thread->holding) {
		sys(sigaltstack, &thread->alternate);
		mask_set(context->mask);
		finish_departure(thread);
		enter_by_iret(thread, thread->regs.rip, cs, thread->regs.rflags);
	}
	context->regs = thread->regs;
	context->cs = cs;
	context->fpstate = (uintptr_t)thread->held.fpstate;
	/* rt_sigreturn would keep our stack if it could not set the program's. */
	context->stack =
		thread->alternate.ss_size ? thread->alternate : (stack_t){ .ss_flags = SS_DISABLE };
	finish_departure(thread);
	resume_context(context);
}

static NORETURN void leave_as(struct thread *thread, enum tracer_outcome outcome,
			      enum pool_miss why)
{
	shared_store(&thread->inside, false);
	if (thread->tracer)
		journal_enter_kernel(thread, NOTE_INTERRUPT);
	rseq_abort(thread);
	hold_any_signal(thread);
	gather(thread, outcome, why);
	depart(thread);
}

void leave(struct thread *thread, enum pool_miss why)
{
	/* Once the trace is over there are no more rings, for instance, and that is no loss. */
	leave_as(thread, pool_is_read(space.pool) ? OUTCOME_NATIVE : OUTCOME_DETACHED, why);
}

void leave_quietly(struct thread *thread)
{
	leave_as(thread, OUTCOME_DETACHED, 0);
}

static bool may_dump_core(void)
{
	struct rlimit limit = {};

	sys(prlimit64, 0, RLIMIT_CORE, 0, &limit);
	return limit.rlim_cur;
}

/* The other threads must be native by the time of a core dump, or it would show them in our code.
 */
void leave_and_die(struct thread *thread)
{
	struct dstrace_log_fatal fatal = { .signal = thread->holding, .ip = thread->regs.rip };

	journal_enter_kernel(thread, NOTE_INTERRUPT);
	moment_log(thread, DSTRACE_AT_FATAL);
	tracer_log(space.pool, thread->tracer, DSTRACE_LOG_FATAL, &fatal.header, sizeof(fatal));
	lock(&space.lock);
	moment_log_exit(thread, fatal.signal, true);
	unlock(&space.lock);
	if (may_dump_core()) {
		gather(thread, OUTCOME_EXITED, 0);
		wait_for_others(thread, DEPARTED);
	}
	lock(&space.lock);
	end_trace(thread, OUTCOME_EXITED, 0);
	sys(rt_sigaction, fatal.signal, &(struct action){ .handler = DEFAULT_HANDLER }, 0,
	    sizeof(uint64_t));
	unlock(&space.lock);
	/* It must not come before the thread has the program's registers, nor after any other. */
	mask_set(UINT64_MAX);
	thread->held.context.mask = ~BIT_OF(fatal.signal);
	thread->blocked = 0;
	thread->cut = CUT_NONE;
	depart(thread);
}
