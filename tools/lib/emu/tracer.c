// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A holder of the lock can be killed at any instruction. So each change becomes visible by one
 * store, and whoever takes the lock from the dead just goes on from there.
 */
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "emu/tracer.h"

/* The log always keeps room for EXIT and END, so that ending a tracer never waits. */
#define FINAL_RECORDS_SIZE (2 * sizeof(struct dstrace_log_reason))
#define RETRY_US	   1000
#define LOCK_RETRY_US	   50
/* A stream is dated after so many bytes of events, for the recorder to interleave the threads. */
#define MARK_PERIOD (16 * POOL_STEP)

static uint64_t read_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

bool process_has_died(pid_t pid)
{
	struct pollfd process = { .events = POLLIN };

	/* Unlike kill(), this needs no permission. */
	if (syscall(SYS_getpgid, pid) < 0)
		return true;
	process.fd = syscall(SYS_pidfd_open, pid, 0);
	if (process.fd < 0)
		return false;
	syscall(SYS_ppoll, &process, 1, &(struct timespec){}, NULL, 0L);
	syscall(SYS_close, process.fd);
	return process.revents & POLLIN;
}

bool tracer_take_lock(struct emu_tracer *tracer, int32_t from, int32_t holder)
{
	return __atomic_compare_exchange_n(&tracer->lock, &from, holder, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_SEQ_CST);
}

void tracer_unlock(struct emu_tracer *tracer)
{
	__atomic_store_n(&tracer->lock, HOLDER_NONE, __ATOMIC_RELEASE);
}

/*
 * The lock is held for a microsecond and seldom wanted twice, so nobody wakes a waiter. After an
 * exec, the old threads of process @holder are dead. False if the recorder has gone.
 */
static bool lock(struct pool *pool, struct emu_tracer *tracer, int32_t holder, bool after_exec)
{
	while (!tracer_take_lock(tracer, HOLDER_NONE, holder)) {
		int32_t seen = shared_load(&tracer->lock);
		bool dead = after_exec && (seen == holder || seen == HOLDER_THREAD);

		if (seen == HOLDER_NONE)
			continue;
		if ((dead || (seen > 0 && process_has_died(seen))) &&
		    tracer_take_lock(tracer, seen, holder))
			break;
		if (!pool_has_recorder(pool))
			return false;
		shared_wait((uint32_t *)&tracer->lock, seen, LOCK_RETRY_US);
	}
	return true;
}

static void put_in_ring(char *ring, size_t ring_size, uint64_t position, const void *bytes,
			size_t size)
{
	size_t at = position % ring_size, first = MIN(size, ring_size - at);

	memcpy(ring + at, bytes, first);
	memcpy(ring, (const char *)bytes + first, size - first);
}

static void put_events(struct pool *pool, struct emu_tracer *tracer, const void *events,
		       size_t size)
{
	struct dstrace_ring_state *data = &tracer->control.data;
	uint32_t ring_size = pool_data_size(pool, tracer->index);
	uint64_t end = data->head + size;

	/* The tail moves first: backlog_seal() reads it again after it has copied the ring. */
	if (pool->overwrite && end > data->tail + ring_size)
		shared_store(&data->tail, end - ring_size);
	put_in_ring((char *)pool + pool_data_offset(pool, tracer->index), ring_size, data->head,
		    events, size);
	__atomic_store_n(&data->head, end, __ATOMIC_RELEASE);
}

/* The position that the thread has reached, in its step. */
static uint64_t reached(struct emu_tracer *tracer)
{
	int32_t index = shared_load(&tracer->slots.index);

	return shared_load(&tracer->origin) + MIN(index, 0);
}

static void copy_step(struct pool *pool, struct emu_tracer *tracer)
{
	uint64_t head = tracer->control.data.head, end = reached(tracer);

	if (end > head && !shared_load(&tracer->muted) && !tracer->held)
		put_events(pool, tracer, (char *)tracer - (tracer->origin - head), end - head);
}

/* Between the two stores, the thread seems not to have reached the head, so nothing is copied. */
static void empty_step(struct pool *pool, struct emu_tracer *tracer)
{
	__atomic_store_n(&tracer->slots.index, -(int32_t)pool->step_size, __ATOMIC_RELEASE);
	__atomic_store_n(&tracer->origin, tracer->control.data.head + pool->step_size,
			 __ATOMIC_RELEASE);
}

static void fill_header(struct emu_tracer *tracer, unsigned int type,
			struct dstrace_log_header *record, size_t size)
{
	*record = (struct dstrace_log_header){
		.type = type,
		.size = size,
		.cpu = sched_getcpu(),
		.pid = tracer->pid,
		.tid = tracer->tid,
		.time = read_clock(),
		.position = tracer->control.data.head,
	};
}

static void put_records(struct pool *pool, struct emu_tracer *tracer, const void *records,
			size_t size)
{
	struct dstrace_ring_state *log = &tracer->control.log;

	put_in_ring((char *)pool + pool_log_offset(pool, tracer->index), POOL_LOG_SIZE, log->head,
		    records, size);
	shared_store(&log->head, log->head + size);
	shared_store(&tracer->dated, tracer->control.data.head);
}

/* The recorder is called each time that a head passes a quarter of its ring. */
static bool passes_quarter(uint64_t from, uint64_t to, size_t ring_size)
{
	return from / (ring_size / 4) != to / (ring_size / 4);
}

/*
 * Waits a while, unless the reader has moved the tail of @ring to @needed. We store the flag and
 * then load the tail. rings_consume() stores the tail and then loads the flag. So we see the room,
 * or it wakes us.
 */
static void wait_for_reader(struct pool *pool, struct emu_tracer *tracer,
			    struct dstrace_ring_state *ring, uint64_t needed)
{
	shared_store(&tracer->control.waiting, 1);
	pool_call_recorder(pool);
	if (shared_load(&ring->tail) < needed)
		shared_wait(&tracer->control.waiting, 1, LIVENESS_PERIOD_US);
}

/* Takes the lock, with room for @size more in the log. False if the tracer or the trace is over. */
static bool lock_log(struct pool *pool, struct emu_tracer *tracer, size_t size)
{
	struct dstrace_ring_state *log = &tracer->control.log;
	pid_t self = syscall(SYS_getpid);

	while (pool_is_read(pool) && lock(pool, tracer, self, false)) {
		uint64_t end = log->head + size + FINAL_RECORDS_SIZE;
		bool live = tracer_is_live(tracer);

		if (live && end <= shared_load(&log->tail) + POOL_LOG_SIZE)
			return true;
		tracer_unlock(tracer);
		if (!live)
			break;
		wait_for_reader(pool, tracer, log, end - POOL_LOG_SIZE);
	}
	return false;
}

void tracer_log(struct pool *pool, struct emu_tracer *tracer, unsigned int type,
		struct dstrace_log_header *record, size_t size)
{
	uint64_t head;

	if (!lock_log(pool, tracer, size))
		return;
	head = tracer->control.log.head;
	copy_step(pool, tracer);
	fill_header(tracer, type, record, size);
	put_records(pool, tracer, record, size);
	tracer_unlock(tracer);
	/* The recorder must look at a mapping while it lasts, and end the trace at a stop. */
	if (type == DSTRACE_LOG_MAP || type == DSTRACE_LOG_GAP ||
	    passes_quarter(head, head + size, POOL_LOG_SIZE))
		pool_call_recorder(pool);
}

void tracer_start(struct pool *pool, struct emu_tracer *tracer)
{
	struct dstrace_log_reason gap = { .reason = DSTRACE_GAP_STARTED };

	if (!shared_load(&tracer->held) || !lock_log(pool, tracer, sizeof(gap)))
		return;
	if (tracer->held) {
		/* What the thread writes next is what the ring gets first. */
		shared_store(&tracer->origin,
			     tracer->control.data.head - MIN(shared_load(&tracer->slots.index), 0));
		fill_header(tracer, DSTRACE_LOG_GAP, &gap.header, sizeof(gap));
		put_records(pool, tracer, &gap, sizeof(gap));
		shared_store(&tracer->held, false);
	}
	tracer_unlock(tracer);
}

void tracer_mark(struct pool *pool, struct emu_tracer *tracer)
{
	struct dstrace_log_header mark;

	/* While the step is being emptied this is unequal too, which does no harm. */
	if (reached(tracer) != shared_load(&tracer->dated) && !shared_load(&tracer->muted) &&
	    !shared_load(&tracer->held))
		tracer_log(pool, tracer, DSTRACE_LOG_MARK, &mark, sizeof(mark));
}

bool tracer_try_flush(struct pool *pool, struct emu_tracer *tracer)
{
	if (!tracer_take_lock(tracer, HOLDER_NONE, HOLDER_RECORDER))
		return false;
	if (tracer_is_live(tracer))
		copy_step(pool, tracer);
	tracer_unlock(tracer);
	return true;
}

/* Until the next step fits. */
static void wait_for_room(struct pool *pool, struct emu_tracer *tracer)
{
	struct dstrace_ring_state *data = &tracer->control.data;
	uint64_t end = tracer->origin;

	if (tracer->origin - shared_load(&tracer->dated) > MARK_PERIOD)
		tracer_mark(pool, tracer);
	if (passes_quarter(end - pool->step_size, end, pool->data_size))
		pool_call_recorder(pool);
	while (end > shared_load(&data->tail) + pool->data_size && pool_is_read(pool))
		wait_for_reader(pool, tracer, data, end - pool->data_size);
}

bool tracer_next_step(struct pool *pool, struct emu_tracer *tracer)
{
	bool locked = lock(pool, tracer, HOLDER_THREAD, false);

	if (!locked || tracer->control.ended)
		shared_store(&tracer->muted, true);
	copy_step(pool, tracer);
	empty_step(pool, tracer);
	if (locked)
		tracer_unlock(tracer);
	/* The thread that reached the start may have been killed before it came to this tracer. */
	if (shared_load(&tracer->held) && pool_has_started(pool))
		tracer_start(pool, tracer);
	if (!pool->overwrite && !tracer->muted && !shared_load(&tracer->held))
		wait_for_room(pool, tracer);
	/* Once any thread has reached a stop, none may overwrite the branches that led there. */
	if (shared_load(&pool->stopped) || !pool_is_read(pool))
		shared_store(&tracer->muted, true);
	return !tracer->muted;
}

static bool take(struct emu_tracer *tracer)
{
	enum tracer_state unused = TRACER_FREE;

	return __atomic_compare_exchange_n(&tracer->state, &unused, TRACER_CLAIMED, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* Returns its index, or -1. If some tracer has ended, it waits for the recorder to free that. */
static int64_t take_any(struct pool *pool)
{
	bool any_ended = true;

	while (any_ended && pool_is_read(pool)) {
		any_ended = false;
		for (uint32_t i = 0; i < pool->capacity; i++) {
			uint32_t expected = i;

			__atomic_compare_exchange_n(&pool->used, &expected, i + 1, false,
						    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
			if (take(pool_tracer(pool, i)))
				return i;
			any_ended |= shared_load(&pool_tracer(pool, i)->control.ended);
		}
		if (any_ended)
			shared_wait(&pool->closed, false, RETRY_US);
	}
	return -1;
}

struct emu_tracer *tracer_claim(struct pool *pool, pid_t claimer)
{
	int64_t index = take_any(pool);
	struct emu_tracer *tracer = index < 0 ? NULL : pool_tracer(pool, index);

	if (tracer && !pool_open_rings(pool, index)) {
		tracer_unclaim(tracer);
		tracer = NULL;
	}
	if (!tracer) {
		if (pool_is_read(pool))
			pool_miss(pool, MISS_NO_ROOM);
		return NULL;
	}
	shared_store(&tracer->claimer, claimer);
	memset(&tracer->slots, 0, sizeof(tracer->slots));
	memset(&tracer->control, 0, sizeof(tracer->control));
	tracer->control.size = sizeof(tracer->control);
	tracer->index = index;
	tracer->log_end = 0;
	tracer->muted = false;
	tracer->held = false;
	tracer->question = tracer->pokers = 0;
	tracer->loading = false;
	tracer->look_due = tracer->calls = 0;
	tracer->outcome = OUTCOME_EXITED;
	empty_step(pool, tracer);
	return tracer;
}

void tracer_begin(struct pool *pool, struct emu_tracer *tracer, const struct birth *birth)
{
	struct dstrace_log_begin begin = {};

	tracer->pid = birth->pid;
	tracer->tid = birth->tid;
	tracer->nested = birth->nested;
	memcpy(begin.name, birth->name, sizeof(begin.name));
	fill_header(tracer, DSTRACE_LOG_BEGIN, &begin.header, sizeof(begin));
	put_records(pool, tracer, &begin, sizeof(begin));
	tracer->held = !pool_has_started(pool);
	shared_store(&tracer->state, TRACER_NEW);
	/* Either the thread that reaches the start sees this tracer, or we see the start. */
	if (pool_has_started(pool))
		tracer_start(pool, tracer);
	shared_wake((uint32_t *)&tracer->state);
	pool_call_recorder(pool);
}

void tracer_unclaim(struct emu_tracer *tracer)
{
	shared_store(&tracer->claimer, 0);
	shared_store(&tracer->state, TRACER_FREE);
	shared_wake((uint32_t *)&tracer->state);
}

static void log_end(struct pool *pool, struct emu_tracer *tracer, enum tracer_outcome outcome)
{
	static const enum dstrace_end_reason reasons[] = {
		[OUTCOME_EXITED] = DSTRACE_END_EXITED,
		[OUTCOME_EMULATED] = DSTRACE_END_EXITED,
		[OUTCOME_PRIVILEGED] = DSTRACE_END_PRIVILEGED,
		[OUTCOME_NATIVE] = DSTRACE_END_UNTRACEABLE,
		[OUTCOME_DETACHED] = DSTRACE_END_REQUESTED,
	};
	struct {
		struct dstrace_log_header exit;
		struct dstrace_log_reason end;
	} last = { .end.reason = reasons[outcome] };
	size_t size = last.end.reason == DSTRACE_END_EXITED ? sizeof(last) : sizeof(last.end);

	copy_step(pool, tracer);
	fill_header(tracer, DSTRACE_LOG_EXIT, &last.exit, sizeof(last.exit));
	fill_header(tracer, DSTRACE_LOG_END, &last.end.header, sizeof(last.end));
	if (outcome == OUTCOME_NATIVE)
		pool_miss(pool, tracer->miss);
	shared_store(&tracer->log_end, tracer->control.log.head + size);
	put_records(pool, tracer, (char *)(&last + 1) - size, size);
}

void tracer_end(struct pool *pool, struct emu_tracer *tracer, enum tracer_outcome outcome)
{
	if (tracer_is_live(tracer)) {
		if (tracer->log_end != tracer->control.log.head)
			log_end(pool, tracer, outcome);
		shared_store(&tracer->control.ended, 1);
	}
	tracer_unlock(tracer);
	pool_call_recorder(pool);
}

void tracer_finish(struct pool *pool, struct emu_tracer *tracer)
{
	if (lock(pool, tracer, syscall(SYS_getpid), false))
		tracer_end(pool, tracer, tracer->outcome);
}

static bool belongs_to(struct emu_tracer *tracer, pid_t pid)
{
	return tracer_is_live(tracer) && tracer->pid == pid;
}

static void end_old_threads(struct pool *pool, struct emu_tracer *survivor, pid_t self)
{
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *old = pool_tracer(pool, i);

		if (old == survivor || !belongs_to(old, survivor->pid) ||
		    !pool_open_rings(pool, i) || !lock(pool, old, self, true))
			continue;
		if (belongs_to(old, survivor->pid))
			tracer_end(pool, old, OUTCOME_EXITED);
		else
			tracer_unlock(old);
	}
}

bool tracer_resume(struct pool *pool, struct emu_tracer *tracer, const char name[16])
{
	struct dstrace_log_name exec = { .tid = tracer->pid };
	pid_t self = syscall(SYS_getpid);

	if (!pool_open_rings(pool, tracer->index))
		return false;
	/* First, so that their last branches are still named after the old program. */
	end_old_threads(pool, tracer, self);
	if (!lock(pool, tracer, self, true))
		return false;
	tracer_unlock(tracer);
	/* Likewise, and under the thread's old id. */
	tracer_mark(pool, tracer);
	if (!lock(pool, tracer, self, false))
		return false;
	tracer->tid = exec.tid;
	shared_store(&tracer->calls, (tracer->calls | 1) + 1);
	tracer->outcome = OUTCOME_EXITED;
	tracer_unlock(tracer);

	memcpy(exec.name, name, sizeof(exec.name));
	tracer_log(pool, tracer, DSTRACE_LOG_EXEC, &exec.header, sizeof(exec));
	return tracer_is_live(tracer) && pool_is_read(pool);
}
