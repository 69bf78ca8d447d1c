// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/ids.h"
#include "guest.h"
#include "guest_process.h"
#include "thread.h"

struct thread {
	/* Takes its records while it has no tracer. It is first, to be found from the register. */
	struct emu_tracer stand_in;
	struct emu_tracer *tracer;

	struct emu_tracer *parent;  /* or NULL */
	uint32_t parent_fork_count; /* before ours */
	struct birth *birth;	    /* the parent fills it in: @own_birth, or shared memory */
	struct birth own_birth;
	uint64_t first_address;
	struct thread *unborn; /* during a clone */
};

static __thread struct thread *self;

static struct thread *new_thread(void)
{
	struct thread *thread = calloc(1, sizeof(*thread));

	if (!thread)
		errx(EXIT_OWN_FAILURE, "dstrace is out of memory");
	return thread;
}

static struct emu_tracer *destination(struct thread *thread)
{
	return thread->tracer ?: &thread->stand_in;
}

static void use_tracer(struct thread *thread, struct emu_tracer *tracer)
{
	self = thread;
	thread->tracer = tracer;
	if (tracer)
		process.pid = tracer->pid;
	*guest_spare() = destination(thread);
}

static void make_room(struct thread *thread)
{
	static char discarded[POOL_STEP];

	if (thread->tracer && tracer_make_room(process.pool, thread->tracer))
		return;
	use_tracer(thread, NULL);
	thread->stand_in.control.data.head = 0;
	thread->stand_in.origin = (uintptr_t)discarded;
	thread->stand_in.limit = sizeof(discarded);
}

static void record_return(struct thread *thread, uint64_t address)
{
	struct emu_tracer *tracer;
	uint64_t head;

	if (destination(thread)->control.data.head >= destination(thread)->limit)
		make_room(thread);
	tracer = destination(thread);
	head = tracer->control.data.head;
	*(struct dstrace_bts_record *)(tracer->origin + head) =
		(struct dstrace_bts_record){ .to = address };
	__atomic_store_n(&tracer->control.data.head, head + sizeof(struct dstrace_bts_record),
			 __ATOMIC_RELEASE);
}

/* The parent's fork record must come first, or a reader could not name the child's branches. */
static void wait_for_fork_record(struct thread *thread)
{
	struct emu_tracer *parent = thread->parent;

	while (parent && shared_load(&parent->fork_count) == thread->parent_fork_count &&
	       pool_is_read(process.pool))
		shared_wait(&parent->fork_count, thread->parent_fork_count, LIVENESS_PERIOD_US);
	/* A parent that was killed has left no ids. Nor has one that found the recorder gone. */
	if (parent && shared_load(&thread->birth->tid) <= 0) {
		pool_miss(process.pool, MISS_NO_ID);
		parent = NULL;
	}
	use_tracer(thread, parent ? tracer_claim(process.pool, thread->birth) : NULL);
}

/* A new thread has a copy of its parent's registers, and so finds what was prepared for it. */
static struct thread *current(void)
{
	if (!self) {
		wait_for_fork_record(*guest_spare());
		record_return(self, self->first_address);
	}
	return self;
}

void thread_begin(struct emu_tracer *tracer)
{
	use_tracer(new_thread(), tracer);
}

void thread_end(void)
{
	if (thread_tracer())
		tracer_finish(process.pool, self->tracer);
	free(self);
	self = NULL;
}

struct emu_tracer *thread_tracer(void)
{
	return current()->tracer;
}

void thread_make_room(void)
{
	struct emu_tracer *tracer = destination(current());

	if (tracer->control.data.head >= tracer->limit)
		make_room(self);
}

void thread_resumes_at(uint64_t address)
{
	record_return(current(), address);
}

void thread_log(enum dstrace_log_type type, struct dstrace_log_header *record, size_t size)
{
	if (thread_tracer())
		tracer_log(process.pool, self->tracer, type, record, size);
}

void thread_log_change(enum dstrace_log_type type, struct dstrace_log_header *record, size_t size)
{
	struct emu_tracer *own = thread_tracer();

	if (process.pid)
		tracers_log_change(process.pool, process.pid, own, type, record, size);
}

void thread_stop(void)
{
	struct dstrace_log_reason gap = { .reason = DSTRACE_GAP_STOPPED };

	if (!thread_tracer())
		return;
	shared_store(&process.pool->stopped, true);
	thread_log(DSTRACE_LOG_GAP, &gap.header, sizeof(gap));
	pool_call_recorder(process.pool);
	use_tracer(self, NULL);
}

static struct birth *new_shared_birth(void)
{
	struct birth *birth = mmap(NULL, sizeof(*birth), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (birth == MAP_FAILED)
		errx(EXIT_OWN_FAILURE, "dstrace is out of memory");
	return birth;
}

void thread_before_clone(bool same_process)
{
	struct thread *child = new_thread();

	child->birth = same_process ? &child->own_birth : new_shared_birth();
	child->parent = thread_tracer();
	child->parent_fork_count = child->parent ? shared_load(&child->parent->fork_count) : 0;
	child->first_address = guest_read(GUEST_IP);
	self->unborn = child;
	/* Its limit is 0, so the child's first branch calls out. */
	*guest_spare() = &child->stand_in;
}

/* Logs the fork, and lets the child go on. */
static void announce(struct emu_tracer *parent, struct birth *birth, pid_t id, bool same_process)
{
	pid_t tid = ids_translate(process.pool, parent, id);
	struct dstrace_log_fork fork = {
		.child_pid = same_process ? parent->pid : tid,
		.child_tid = tid,
	};

	if (tid > 0)
		thread_log(DSTRACE_LOG_FORK, &fork.header, sizeof(fork));
	*birth = (struct birth){ fork.child_pid, 0, id, parent->nested };
	shared_store(&birth->tid, tid);
	__atomic_fetch_add(&parent->fork_count, 1, __ATOMIC_SEQ_CST);
	shared_wake(&parent->fork_count);
}

void thread_after_clone(int64_t result)
{
	struct thread *parent = current(), *child = parent->unborn;
	struct birth *birth = child->birth;
	bool same_process = birth == &child->own_birth;

	if (!result) {
		free(parent);
		process.pid = 0;
		wait_for_fork_record(child);
	} else {
		use_tracer(parent, parent->tracer);
		if (result > 0 && parent->tracer)
			announce(parent->tracer, birth, result, same_process);
		if (result < 0 || !same_process)
			free(child);
	}
	if (!same_process)
		munmap(birth, sizeof(*birth));
}
