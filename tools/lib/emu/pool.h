/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The pool is the memory that a recorder shares with all its emulators: a header, a control page
 * for each tracer, then the rings of each. It is one sparse file, which an emulator maps whole and
 * closes, so threads and forks need no descriptor.
 *
 * The recorder, and each traced thread, holds a robust mutex in it. The kernel releases that when
 * its holder dies, even by SIGKILL, which is how the other side finds out.
 */
#ifndef DSTRACE_EMU_POOL_H
#define DSTRACE_EMU_POOL_H

#include <limits.h>
#include <linux/dstrace.h>
#include <pthread.h>

#include <dstrace/base.h>

#define POOL_PAGE     4096UL
#define POOL_LOG_SIZE (16 * POOL_PAGE)
/* Room is granted a step at a time: whole pages, and whole records. */
#define POOL_STEP (3 * POOL_PAGE)

struct emu_files {
	char qemu_64[PATH_MAX];
	char qemu_32[PATH_MAX]; /* "" if there is none */
	char plugin[PATH_MAX];
};

/* Why a task ran untraced. */
enum pool_miss {
	MISS_NO_ROOM,
	MISS_FOREIGN,
	MISS_NO_QEMU,
	MISS_NO_ACCESS,
	MISS_NO_ID,
};

struct pool_stop {
	uint64_t start; /* an offset in the file; with no @path, an address */
	uint64_t size;
	dev_t device;
	ino_t inode;
	char path[PATH_MAX];
};

struct pool {
	uint32_t capacity; /* in tracers */
	uint32_t data_size;
	bool overwrite;
	struct emu_files files;
	char path[64]; /* where the recorder has it open */
	ino_t inode;
	uint32_t stop_count;
	struct pool_stop stops[DSTRACE_MAX_RANGES];

	pthread_mutex_t recorder;
	uint32_t closed;
	uint32_t stopped;  /* a thread has reached a stop */
	uint32_t doorbell; /* a futex */
	uint32_t used;	   /* no tracer from here on has ever been claimed */
	uint32_t missed;
	bool has_questions;  /* for ids_answer() */
	enum pool_miss miss; /* the latest */
};

/* Where the parts of tracer @index lie in the file. */
static inline size_t pool_control_offset(uint32_t index)
{
	return (sizeof(struct pool) / POOL_PAGE + 1 + index) * POOL_PAGE;
}

static inline size_t pool_rings_size(const struct pool *pool)
{
	return pool->data_size + POOL_LOG_SIZE;
}

static inline size_t pool_data_offset(const struct pool *pool, uint32_t index)
{
	return pool_control_offset(pool->capacity) + index * pool_rings_size(pool);
}

static inline size_t pool_log_offset(const struct pool *pool, uint32_t index)
{
	return pool_data_offset(pool, index) + pool->data_size;
}

static inline size_t pool_size(const struct pool *pool)
{
	return pool_data_offset(pool, pool->capacity);
}

/* NULL with errno set on failure. Rings cannot be touched before pool_open_rings(). */
struct pool *pool_map(int fd);
bool pool_open_rings(struct pool *pool, uint32_t index);

/* A new descriptor, which survives an exec; or -1. */
int pool_reopen(const struct pool *pool);

/* False once the recorder has finished, or died. */
bool pool_is_read(struct pool *pool);

void pool_call_recorder(struct pool *pool);
void pool_miss(struct pool *pool, enum pool_miss why);

/* Robust mutexes and futexes, between processes. */
void shared_mutex_init(pthread_mutex_t *mutex);
void shared_mutex_lock(pthread_mutex_t *mutex);
bool shared_mutex_trylock(pthread_mutex_t *mutex);
void shared_wake(uint32_t *word);
/* While @word is @value, and for less than a second. */
void shared_wait(uint32_t *word, uint32_t value, uint32_t timeout_us);

#define shared_load(place)	   __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define shared_store(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)

#endif
