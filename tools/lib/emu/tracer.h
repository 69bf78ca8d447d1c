/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The tracer of one translated thread, which keeps it across its execs. Translated code writes
 * events to the tracer's step. Whoever holds the tracer's lock may copy them on to the data ring,
 * which always has room for them: the thread, another that marks its log, or after its death the
 * recorder. So no branch is lost however a thread dies. The recorder frees a tracer once it has
 * ended and been read.
 */
#ifndef DSTRACE_EMU_TRACER_H
#define DSTRACE_EMU_TRACER_H

#include "emu/pool.h"

/* How often a waiting thread or recorder checks whether the other has died. */
#define LIVENESS_PERIOD_US 50000

enum tracer_state {
	TRACER_FREE,
	TRACER_CLAIMED,
	TRACER_NEW,
	TRACER_ANNOUNCED,
};

/* What it means that the thread is no longer heard from. */
enum tracer_outcome {
	OUTCOME_EXITED,
	OUTCOME_EMULATED,   /* it is in an exec, and a new translator will take over */
	OUTCOME_PRIVILEGED, /* it is in an exec that runs natively, or past it */
	OUTCOME_NATIVE,	    /* likewise, or it has left the translator; see @miss */
	OUTCOME_DETACHED,   /* it has left the translator because the trace is over */
};

enum holder {
	HOLDER_RECORDER = -2,
	HOLDER_THREAD = -1, /* the tracer's own */
	HOLDER_NONE = 0,
};

/* What translated code reaches through its segment register, whose base is this struct. */
struct emu_slots {
	/* The next event goes this far from the struct. It counts up to 0, where the step is full.
	 */
	int32_t index;
	uint32_t exit;
	uint64_t words[7]; /* the translator's own */
};

/* A file that the thread has mapped; see emu/handover.h. */
struct file_offer {
	uint32_t waiting; /* a futex */
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t time;
	bool has_writer; /* the answer: some process has it open for writing */
	char path[3072];
};

struct emu_tracer {
	union {
		struct emu_slots slots;
		char cache_lines[128];
	};
	struct dstrace_control_page control;

	int32_t lock;	  /* an enum holder, or a process by its own id */
	bool muted;	  /* the trace is over, so the step is no longer copied */
	bool held;	  /* the start has not come, so the step is not copied yet */
	uint64_t origin;  /* the position in the data ring where the step will end */
	uint64_t dated;	  /* the position of the log's last record */
	uint64_t log_end; /* the log's head once END is in it */
	enum tracer_state state;
	uint32_t index;
	pid_t claimer; /* the process that claimed it, until it begins */
	pid_t pid;     /* all three in the recorder's PID namespace */
	pid_t tid;
	bool nested;	   /* the thread is in another */
	uint32_t question; /* a futex: an id for ids_answer() to translate, or 0 */
	bool asks_from_deeper;
	pid_t answer;

	bool loading;	 /* it is past tracer_resume(), but its stack is not yet the program's */
	uint32_t pokers; /* other processes that are about to send the thread a signal of ours */
	enum tracer_outcome outcome;
	enum pool_miss miss; /* with OUTCOME_NATIVE */
	struct file_offer offer;

	uint32_t look_due; /* the recorder wants the thread to log a look */
	uint32_t calls;	   /* counts up before and after each system call, so it is odd in one */
	struct dstrace_log_moment in_call;
};

_Static_assert(sizeof(struct emu_tracer) <= POOL_PAGE, "a tracer has one page");

static inline struct emu_tracer *pool_tracer(struct pool *pool, uint32_t index)
{
	return (struct emu_tracer *)((char *)pool + pool_control_offset(index));
}

static inline bool tracer_is_live(struct emu_tracer *tracer)
{
	return shared_load(&tracer->state) >= TRACER_NEW && !shared_load(&tracer->control.ended);
}

/* A new task, as the recorder knows it. */
struct birth {
	pid_t pid;
	pid_t tid;
	bool nested;
	char name[16];
};

/*
 * For a task that process @claimer is about to make or become. Its rings are open, and its step is
 * empty. NULL if the task must run untraced, which has been counted as a miss.
 */
struct emu_tracer *tracer_claim(struct pool *pool, pid_t claimer);
/* Then one of these. The first logs BEGIN, shows it to the recorder and wakes @tracer->state. */
void tracer_begin(struct pool *pool, struct emu_tracer *tracer, const struct birth *birth);
void tracer_unclaim(struct emu_tracer *tracer);

/* After an exec: takes the tracer over, ends those of the old threads, and logs the exec. */
bool tracer_resume(struct pool *pool, struct emu_tracer *tracer, const char name[16]);

/*
 * For its thread: copies the step to the ring and empties it, and waits for the reader if need be.
 * False if the trace is over, as after a stop. The step is emptied even then, and its later events
 * are never copied.
 */
bool tracer_next_step(struct pool *pool, struct emu_tracer *tracer);

/*
 * Copies the step so far, and adds a record at that position. It fills in the rest of the header.
 * @size is a multiple of 8. It may wait, and any thread that has the rings open may call it.
 */
void tracer_log(struct pool *pool, struct emu_tracer *tracer, unsigned int type,
		struct dstrace_log_header *record, size_t size);

/* Ends the holding, if need be: drops the step so far, and logs that gap. For any thread too. */
void tracer_start(struct pool *pool, struct emu_tracer *tracer);

/* Dates the branches that the thread has taken so far, if some have no date. For any thread too. */
void tracer_mark(struct pool *pool, struct emu_tracer *tracer);

/* Copies the step, logs the end as its outcome says, and ends it. Its thread must not touch it
 * again. */
void tracer_finish(struct pool *pool, struct emu_tracer *tracer);

/* The rest is for the recorder. This takes the lock if @from holds it, and never waits. */
bool tracer_take_lock(struct emu_tracer *tracer, int32_t from, int32_t holder);
void tracer_unlock(struct emu_tracer *tracer);

/* Copies the step so far to the ring. False if the lock is taken. */
bool tracer_try_flush(struct pool *pool, struct emu_tracer *tracer);

/* As tracer_finish(), for the holder of the lock. It unlocks. */
void tracer_end(struct pool *pool, struct emu_tracer *tracer, enum tracer_outcome outcome);

/* All its threads have, though its parent may not have waited for it yet. */
bool process_has_died(pid_t pid);

#endif
