// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "emu/tracer.h"

/* The log always keeps room for EXIT and END, so that tracers_reap() never waits. */
#define FINAL_RECORDS_SIZE (2 * sizeof(struct dstrace_log_reason))
#define RETRY_US	   1000

/* Until the reader has moved @ring's tail far enough that @end fits. */
static bool wait_for_room(struct pool *pool, struct emu_tracer *tracer,
			  struct dstrace_ring_state *ring, size_t size, uint64_t end)
{
	if (end - shared_load(&ring->tail) > size / 2)
		pool_call_recorder(pool);
	while (end - shared_load(&ring->tail) > size) {
		if (!pool_is_read(pool))
			return false;
		/*
		 * We store the flag and then load the tail. rings_consume() stores the tail and
		 * then loads the flag. So we see the room, or it wakes us.
		 */
		shared_store(&tracer->control.waiting, 1);
		pool_call_recorder(pool);
		if (end - shared_load(&ring->tail) > size)
			shared_wait(&tracer->control.waiting, 1, LIVENESS_PERIOD_US);
	}
	return true;
}

static void append(struct pool *pool, struct emu_tracer *tracer, enum dstrace_log_type type,
		   struct dstrace_log_header *record, size_t size)
{
	char *log = (char *)pool + pool_log_offset(pool, tracer->index);
	uint64_t head = tracer->control.log.head;
	size_t at = head % POOL_LOG_SIZE, first = MIN(size, POOL_LOG_SIZE - at);
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	*record = (struct dstrace_log_header){
		.type = type,
		.size = size,
		.cpu = sched_getcpu(),
		.pid = tracer->pid,
		.tid = tracer->tid,
		.time = now.tv_sec * 1000000000ULL + now.tv_nsec,
		.position = shared_load(&tracer->control.data.head),
	};
	tracer->dated = record->position;
	memcpy(log + at, record, first);
	memcpy(log, (char *)record + first, size - first);
	shared_store(&tracer->control.log.head, head + size);
}

static bool is_live(struct emu_tracer *tracer)
{
	return shared_load(&tracer->state) >= TRACER_NEW && !shared_load(&tracer->control.ended);
}

static bool belongs_to(struct emu_tracer *tracer, pid_t pid)
{
	return is_live(tracer) && tracer->pid == pid;
}

/*
 * Locks the log, with room for @size more. False if nobody reads it, or if the tracer is no longer
 * one of process @pid. It never waits with the lock held, which would stall tracers_reap().
 */
static bool lock_log(struct pool *pool, struct emu_tracer *tracer, pid_t pid, size_t size)
{
	struct dstrace_ring_state *log = &tracer->control.log;

	for (;;) {
		uint64_t used;
		bool live;

		shared_mutex_lock(&tracer->logging);
		live = belongs_to(tracer, pid);
		used = log->head + size + FINAL_RECORDS_SIZE - shared_load(&log->tail);
		if (used > POOL_LOG_SIZE / 2)
			pool_call_recorder(pool);
		if (live && used <= POOL_LOG_SIZE)
			return true;
		if (live)
			shared_store(&tracer->control.waiting, 1);
		pthread_mutex_unlock(&tracer->logging);
		if (!live || !pool_is_read(pool))
			return false;
		pool_call_recorder(pool);
		shared_wait(&tracer->control.waiting, 1, RETRY_US);
	}
}

void tracer_log(struct pool *pool, struct emu_tracer *tracer, enum dstrace_log_type type,
		struct dstrace_log_header *record, size_t size)
{
	if (!lock_log(pool, tracer, tracer->pid, size))
		return;
	append(pool, tracer, type, record, size);
	pthread_mutex_unlock(&tracer->logging);
}

static void mark_threads(struct pool *pool, pid_t pid, const struct emu_tracer *except)
{
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);
		struct dstrace_log_header mark;

		if (tracer == except || !belongs_to(tracer, pid) ||
		    !lock_log(pool, tracer, pid, sizeof(mark)))
			continue;
		if (tracer->dated != shared_load(&tracer->control.data.head))
			append(pool, tracer, DSTRACE_LOG_MARK, &mark, sizeof(mark));
		pthread_mutex_unlock(&tracer->logging);
	}
}

void tracers_log_change(struct pool *pool, pid_t pid, struct emu_tracer *own,
			enum dstrace_log_type type, struct dstrace_log_header *record, size_t size)
{
	mark_threads(pool, pid, own);
	if (own) {
		tracer_log(pool, own, type, record, size);
		return;
	}
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);

		if (belongs_to(tracer, pid) && lock_log(pool, tracer, pid, size)) {
			append(pool, tracer, type, record, size);
			pthread_mutex_unlock(&tracer->logging);
			return;
		}
	}
}

bool tracer_make_room(struct pool *pool, struct emu_tracer *tracer)
{
	struct dstrace_ring_state *data = &tracer->control.data;
	uint64_t lap = data->head - data->head % pool->data_size;
	uint64_t limit = data->head - data->head % POOL_STEP + POOL_STEP;
	struct dstrace_log_header mark;

	/*
	 * Once any thread has reached a stop, no thread may overwrite the branches that led there.
	 */
	if (shared_load(&pool->stopped))
		return false;
	if (!pool->overwrite) {
		tracer_log(pool, tracer, DSTRACE_LOG_MARK, &mark, sizeof(mark));
		if (!wait_for_room(pool, tracer, data, pool->data_size, limit))
			return false;
	} else if (limit > pool->data_size) {
		shared_store(&data->tail, limit - pool->data_size);
	}
	/*
	 * We store the tail and then load @closed. The recorder stores @closed and then loads the
	 * tail. So it skips what we are about to overwrite, or we stop here.
	 */
	if (shared_load(&pool->closed))
		return false;
	tracer->origin = (uintptr_t)pool + pool_data_offset(pool, tracer->index) - lap;
	tracer->limit = limit;
	return true;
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
			usleep(RETRY_US);
	}
	return -1;
}

struct emu_tracer *tracer_claim(struct pool *pool, const struct birth *birth)
{
	struct dstrace_log_begin begin = {};
	int64_t index = take_any(pool);
	struct emu_tracer *tracer;

	if (index < 0 || !pool_open_rings(pool, index)) {
		if (pool_is_read(pool))
			pool_miss(pool, MISS_NO_ROOM);
		return NULL;
	}
	tracer = pool_tracer(pool, index);
	if (!tracer->has_mutex) {
		shared_mutex_init(&tracer->owner);
		shared_mutex_init(&tracer->logging);
	}
	tracer->has_mutex = true;
	shared_mutex_lock(&tracer->owner);

	tracer->control = (struct dstrace_control_page){ .size = sizeof(tracer->control) };
	tracer->limit = 0;
	tracer->index = index;
	tracer->pid = birth->pid;
	tracer->tid = birth->tid;
	/* The first task of a namespace has the id 1 there, and another for its parent. */
	tracer->nested = birth->parent_is_nested || birth->tid_for_parent != gettid();
	tracer->question = 0;
	tracer->outcome = OUTCOME_EXITED;
	prctl(PR_GET_NAME, begin.name);
	append(pool, tracer, DSTRACE_LOG_BEGIN, &begin.header, sizeof(begin));
	shared_store(&tracer->state, TRACER_NEW);
	pool_call_recorder(pool);
	return tracer;
}

/* An exec gives a later thread the first one's id, and the kernel would not free its mutex. */
static bool lets_go_for_exec(const struct emu_tracer *tracer)
{
	return tracer->outcome != OUTCOME_EXITED && tracer->tid != tracer->pid;
}

void tracer_begin_exec(struct emu_tracer *tracer)
{
	if (lets_go_for_exec(tracer))
		pthread_mutex_unlock(&tracer->owner);
}

void tracer_cancel_exec(struct emu_tracer *tracer)
{
	if (lets_go_for_exec(tracer))
		shared_mutex_lock(&tracer->owner);
	tracer->outcome = OUTCOME_EXITED;
}

bool tracer_resume(struct pool *pool, struct emu_tracer *tracer)
{
	struct dstrace_log_name exec = { .tid = tracer->pid };

	if (!pool_open_rings(pool, tracer->index))
		return false;
	shared_mutex_lock(&tracer->owner);
	tracer->outcome = OUTCOME_EXITED;
	tracer->limit = 0;
	/* First, so that their last branches are still named after the old program. */
	tracers_reap(pool, tracer->pid);

	tracer->tid = exec.tid;
	memcpy(exec.name, tracer->name, sizeof(exec.name));
	tracer_log(pool, tracer, DSTRACE_LOG_EXEC, &exec.header, sizeof(exec));
	return true;
}

void tracer_finish(struct pool *pool, struct emu_tracer *tracer)
{
	struct dstrace_log_reason end = { .reason = DSTRACE_END_EXITED };
	struct dstrace_log_header exited;

	shared_mutex_lock(&tracer->logging);
	if (tracer->outcome == OUTCOME_PRIVILEGED) {
		end.reason = DSTRACE_END_PRIVILEGED;
	} else if (tracer->outcome == OUTCOME_NATIVE) {
		end.reason = DSTRACE_END_UNTRACEABLE;
		pool_miss(pool, tracer->miss);
	} else {
		append(pool, tracer, DSTRACE_LOG_EXIT, &exited, sizeof(exited));
	}
	append(pool, tracer, DSTRACE_LOG_END, &end.header, sizeof(end));

	__atomic_fetch_add(&tracer->fork_count, 1, __ATOMIC_SEQ_CST);
	shared_store(&tracer->control.ended, 1);
	pthread_mutex_unlock(&tracer->logging);
	pthread_mutex_unlock(&tracer->owner);
	pool_call_recorder(pool);
}

static bool is_in_exec(const struct emu_tracer *tracer)
{
	if (tracer->outcome == OUTCOME_EMULATED)
		return !kill(tracer->pid, 0) || errno != ESRCH;
	return lets_go_for_exec(tracer) && (!tgkill(tracer->pid, tracer->tid, 0) || errno != ESRCH);
}

void tracers_reap(struct pool *pool, pid_t pid)
{
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);

		if (!is_live(tracer) || (pid && tracer->pid != pid) ||
		    !shared_mutex_trylock(&tracer->owner))
			continue;
		if (is_live(tracer) && !is_in_exec(tracer) && pool_open_rings(pool, i))
			tracer_finish(pool, tracer);
		else
			pthread_mutex_unlock(&tracer->owner);
	}
}
