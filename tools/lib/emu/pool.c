// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <linux/futex.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/pool.h"

/* On i386, SYS_mmap takes its arguments in memory. */
#ifndef SYS_mmap2
#define SYS_mmap2 SYS_mmap
#endif

/* Unused rings stay inaccessible, or a program's mlockall() would allocate them all. */
struct pool *pool_map(int fd, void *hint)
{
	const long sizes = offsetof(struct pool, overwrite);
	struct pool header, *pool;

	if (syscall(SYS_pread64, fd, &header, sizes, 0L, 0L) != sizes)
		return NULL;
	pool = (struct pool *)syscall(SYS_mmap2, hint, pool_size(&header), (long)PROT_NONE,
				      (long)MAP_SHARED, (long)fd, 0L);
	if (pool == MAP_FAILED)
		return NULL;
	syscall(SYS_madvise, pool, pool_size(&header), MADV_DONTDUMP);
	if (!syscall(SYS_mprotect, pool, pool_data_offset(&header, 0),
		     (long)PROT_READ | PROT_WRITE))
		return pool;
	syscall(SYS_munmap, pool, pool_size(&header));
	return NULL;
}

bool pool_open_rings(struct pool *pool, uint32_t index)
{
	return !syscall(SYS_mprotect, (char *)pool + pool_data_offset(pool, index),
			pool_rings_size(pool), (long)PROT_READ | PROT_WRITE);
}

/* A robust mutex begins with its futex, where the kernel clears the id of a holder that dies. */
bool pool_has_recorder(struct pool *pool)
{
	return shared_load((uint32_t *)&pool->recorder) & FUTEX_TID_MASK;
}

bool pool_is_read(struct pool *pool)
{
	return !shared_load(&pool->closed) && pool_has_recorder(pool);
}

void pool_call_recorder(struct pool *pool)
{
	if (!__atomic_exchange_n(&pool->doorbell, 1, __ATOMIC_SEQ_CST))
		shared_wake(&pool->doorbell);
}

void pool_miss(struct pool *pool, enum pool_miss why)
{
	shared_store(&pool->miss, why);
	__atomic_fetch_add(&pool->missed, 1, __ATOMIC_SEQ_CST);
}

void shared_wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

void shared_wait(uint32_t *word, uint32_t value, uint32_t timeout_us)
{
	struct timespec timeout = { .tv_nsec = timeout_us * 1000L };

	syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}
