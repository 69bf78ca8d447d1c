/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The tracer of one emulated thread. The thread claims it, and keeps it across its execs. Only the
 * holder of the mutex @owner may write to it: the thread, or after its death tracers_reap(). But
 * the other threads of its process add marks to its log, so that has a mutex of its own. The
 * recorder frees it once it has ended and been read.
 */
#ifndef DSTRACE_EMU_TRACER_H
#define DSTRACE_EMU_TRACER_H

#include <signal.h>

#include "emu/pool.h"

/* How often a waiting thread or recorder checks whether the other has died. */
#define LIVENESS_PERIOD_US 50000

enum tracer_state {
	TRACER_FREE,
	TRACER_CLAIMED,
	TRACER_NEW,
	TRACER_ANNOUNCED,
};

/* Why @owner was released, which happens at an exec as well as at an exit. */
enum tracer_outcome {
	OUTCOME_EXITED,
	OUTCOME_EMULATED, /* a new emulator is about to take over */
	OUTCOME_PRIVILEGED,
	OUTCOME_NATIVE,
};

struct emu_tracer {
	struct dstrace_control_page control;
	/* While the data's head is below @limit, the next record goes to @origin + head. */
	uint64_t limit;
	uintptr_t origin;

	pthread_mutex_t owner;
	pthread_mutex_t logging;
	uint64_t dated; /* the position of the log's last record */
	bool has_mutex;
	enum tracer_state state;
	uint32_t index;
	pid_t pid; /* both in the recorder's PID namespace */
	pid_t tid;
	bool nested;	   /* the thread is in another */
	uint32_t question; /* a futex: an id for ids_answer() to translate, or 0 */
	pid_t answer;
	uint32_t fork_count; /* a futex: it moves when a fork is logged, and at the end */

	enum tracer_outcome outcome;
	enum pool_miss miss; /* with OUTCOME_NATIVE */
	char name[16];	     /* with OUTCOME_EMULATED: for the new program */
	sigset_t blocked;    /* likewise */
};

static inline struct emu_tracer *pool_tracer(struct pool *pool, uint32_t index)
{
	return (struct emu_tracer *)((char *)pool + pool_control_offset(index));
}

/* A new task, as the recorder knows it. */
struct birth {
	pid_t pid;
	pid_t tid;
	pid_t tid_for_parent; /* in the parent's PID namespace */
	bool parent_is_nested;
};

/* For the calling thread. NULL if it must run untraced. */
struct emu_tracer *tracer_claim(struct pool *pool, const struct birth *birth);

/* Around an exec, once the outcome is set. The second is for when it has failed. */
void tracer_begin_exec(struct emu_tracer *tracer);
void tracer_cancel_exec(struct emu_tracer *tracer);

/* After an exec: takes the tracer over, ends those of the old threads, and logs the exec. */
bool tracer_resume(struct pool *pool, struct emu_tracer *tracer);

/* Raises the limit, and waits for the reader if need be. False if nobody reads any more. */
bool tracer_make_room(struct pool *pool, struct emu_tracer *tracer);

/* Fills in the rest of the header. @size is a multiple of 8. It may wait too. */
void tracer_log(struct pool *pool, struct emu_tracer *tracer, enum dstrace_log_type type,
		struct dstrace_log_header *record, size_t size);

/*
 * Logs a change to process @pid, after dating the branches that its threads have taken so far. It
 * goes to the log of @own, or if that is NULL to that of any thread.
 */
void tracers_log_change(struct pool *pool, pid_t pid, struct emu_tracer *own,
			enum dstrace_log_type type, struct dstrace_log_header *record, size_t size);

/* Ends it, and lets go of @owner. */
void tracer_finish(struct pool *pool, struct emu_tracer *tracer);

/* Finishes the tracers whose threads have gone: those of @pid, or with 0 all. */
void tracers_reap(struct pool *pool, pid_t pid);

#endif
