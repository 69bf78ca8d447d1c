/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The pool is the memory that a recorder shares with all its translators: a header, a step and a
 * control page for each tracer, then the rings of each. It is one sparse file, which a translator
 * maps whole and closes, so threads and forks need no descriptor.
 *
 * pool.c, tracer.c and ids_ask.c are also compiled into the translator, which has no C library.
 * They may call only what tools/emu/base/libc.c has, and errno does not exist there.
 */
#ifndef DSTRACE_EMU_POOL_H
#define DSTRACE_EMU_POOL_H

#include <limits.h>
#include <linux/dstrace.h>
#include <pthread.h>

#include <dstrace/base.h>

#define POOL_PAGE     4096UL
#define POOL_LOG_SIZE (64 * POOL_PAGE)
/* The most events that translated code writes before it hands them to the data ring, in bytes. */
#define POOL_STEP (4 * POOL_PAGE)

/* More tracers than this at once would take too much memory, if each filled a large ring. */
#define POOL_CROWD 32

#define POOL_KNOWN_FILES 256
#define POOL_CODE_FILES	 2048

/* Why a task ran untraced. */
enum pool_miss {
	MISS_NO_ROOM,	     /* for its rings */
	MISS_FOREIGN,	     /* its program is unreadable, or neither x86 ELF nor a script */
	MISS_NO_ACCESS,	     /* the translator was out of an exec's reach */
	MISS_NO_DESCRIPTORS, /* for an exec */
	MISS_NO_ID,	     /* its parent was killed while it forked */
	MISS_NO_MEMORY,	     /* for the translator */
	MISS_INSTRUCTION,    /* a far branch, a transaction, or one with 16-bit operands */
	MISS_SEGMENT,	     /* it uses the segment register that the translator needs */
	MISS_UNREADABLE,     /* code that may be executed but not read */
	MISS_PTRACE,	     /* a traced program debugs it */
	MISS_SINGLE_STEP,    /* it has set the trap flag */
	MISS_SYSTEM_CALL,    /* one that cannot work under a translator */
	MISS_OUR_MEMORY,     /* it maps over the translator's memory, or changes that */
	MISS_RSEQ,	     /* a restartable sequence that cannot be translated */
	MISS_STUCK_THREAD,   /* another thread did not leave the code cache */
};

/* The first bytes at a place in a file, by which a copy of its code is known. */
struct pool_code {
	uint8_t size;
	uint8_t bytes[31];
};

struct pool_stop {
	uint64_t start; /* an offset in the file; with no @path, an address */
	uint64_t size;
	dev_t device;
	ino_t inode;
	struct pool_code code;
	char path[PATH_MAX];
};

#define POOL_PLACES	 512
#define POOL_PLACE_FILES 8

struct pool_place {
	uint64_t start; /* an offset in the file; with no @file, an address */
	uint32_t file;	/* counts from 1 */
	uint32_t trigger;
	struct pool_code code;
};

/* As struct dstrace_ioc_triggers, but hits go on past their counts. */
struct pool_triggers {
	uint64_t counts[DSTRACE_MAX_TRIGGERS];
	uint64_t hits[DSTRACE_MAX_TRIGGERS];
	uint32_t place_count;
	struct pool_place places[POOL_PLACES];
	struct pool_stop files[POOL_PLACE_FILES]; /* with no range */
};

struct pool {
	uint32_t capacity; /* in tracers */
	uint32_t data_size;
	uint32_t step_size; /* the part of a step that is used: less, for a small ring */
	bool overwrite;
	uint32_t crowd_size; /* the part of a data ring that is used from POOL_CROWD on */
	char path[64];	     /* where the recorder has it open */
	ino_t inode;
	char image_path[64]; /* likewise, the translator as a program */
	ino_t image_inode;
	uint32_t stop_count;
	struct pool_stop stops[DSTRACE_MAX_RANGES];
	struct pool_triggers triggers;

	pthread_mutex_t recorder; /* robust, so the kernel marks it when the recorder dies */
	uint32_t closed;
	bool detaching;	   /* it is closed, but the recorder stays to lead its processes out */
	pid_t escorted;	   /* this one waits for the recorder once its threads have gathered */
	pid_t gathered;	   /* and says so here */
	uint32_t stopped;  /* a thread has reached a stop */
	uint32_t doorbell; /* a futex */
	uint32_t used;	   /* no tracer from here on has ever been claimed */
	uint32_t missed;
	bool has_questions;  /* for ids_answer() or handover_answer() */
	enum pool_miss miss; /* the latest */

	uint64_t known_files[POOL_KNOWN_FILES]; /* hashes of some that have been handed over */
	uint64_t dropped_time;			/* of the latest that could not be */

	/* See tools/emu/cache/code_files.h. */
	uint32_t writable_files; /* counts those that have become so */
	uint64_t code_files[POOL_CODE_FILES];
};

/* Where the parts of tracer @index lie in the file. Its step is just before its control page. */
static inline size_t pool_control_offset(uint32_t index)
{
	return (sizeof(struct pool) / POOL_PAGE + 1) * POOL_PAGE + POOL_STEP +
	       index * (POOL_STEP + POOL_PAGE);
}

static inline size_t pool_rings_size(const struct pool *pool)
{
	return pool->data_size + POOL_LOG_SIZE;
}

static inline size_t pool_data_offset(const struct pool *pool, uint32_t index)
{
	return pool_control_offset(pool->capacity) + index * pool_rings_size(pool);
}

static inline uint32_t pool_data_size(const struct pool *pool, uint32_t index)
{
	return index < POOL_CROWD ? pool->data_size : pool->crowd_size;
}

static inline size_t pool_log_offset(const struct pool *pool, uint32_t index)
{
	return pool_data_offset(pool, index) + pool->data_size;
}

static inline size_t pool_size(const struct pool *pool)
{
	return pool_data_offset(pool, pool->capacity);
}

/* Near @hint, or NULL on failure. Rings cannot be touched before pool_open_rings(). */
struct pool *pool_map(int fd, void *hint);
bool pool_open_rings(struct pool *pool, uint32_t index);

/* False once the recorder has finished, or died. It makes no system call. */
bool pool_is_read(struct pool *pool);
/* This stays true a little longer, while the recorder ends the tracers. */
bool pool_has_recorder(struct pool *pool);

void pool_call_recorder(struct pool *pool);
void pool_miss(struct pool *pool, enum pool_miss why);

/* Futexes, between processes. */
void shared_wake(uint32_t *word);
/* While @word is @value, and for less than a second. */
void shared_wait(uint32_t *word, uint32_t value, uint32_t timeout_us);

#define shared_load(place)	   __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define shared_store(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)

/* Also true if there is no start. */
static inline bool pool_has_started(struct pool *pool)
{
	return shared_load(&pool->triggers.hits[DSTRACE_TRIGGER_START]) >=
	       pool->triggers.counts[DSTRACE_TRIGGER_START];
}

#endif
