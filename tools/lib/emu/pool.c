// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/pool.h"

/* Unused rings stay inaccessible, or a program's mlockall() would allocate them all. */
struct pool *pool_map(int fd)
{
	struct pool header, *pool;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return NULL;
	pool = mmap(NULL, pool_size(&header), PROT_NONE, MAP_SHARED, fd, 0);
	if (pool == MAP_FAILED)
		return NULL;
	madvise(pool, pool_size(&header), MADV_DONTDUMP);
	if (mprotect(pool, pool_data_offset(&header, 0), PROT_READ | PROT_WRITE) == 0)
		return pool;
	munmap(pool, pool_size(&header));
	return NULL;
}

bool pool_open_rings(struct pool *pool, uint32_t index)
{
	return !mprotect((char *)pool + pool_data_offset(pool, index), pool_rings_size(pool),
			 PROT_READ | PROT_WRITE);
}

int pool_reopen(const struct pool *pool)
{
	struct stat file;

	/* In another PID namespace the path may name something else. */
	if (stat(pool->path, &file) || file.st_ino != pool->inode)
		return -1;
	return open(pool->path, O_RDWR);
}

bool pool_is_read(struct pool *pool)
{
	if (!shared_load(&pool->closed) && shared_mutex_trylock(&pool->recorder)) {
		shared_store(&pool->closed, true);
		pthread_mutex_unlock(&pool->recorder);
	}
	return !shared_load(&pool->closed);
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

void shared_mutex_init(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

void shared_mutex_lock(pthread_mutex_t *mutex)
{
	if (pthread_mutex_lock(mutex) == EOWNERDEAD)
		pthread_mutex_consistent(mutex);
}

bool shared_mutex_trylock(pthread_mutex_t *mutex)
{
	int result = pthread_mutex_trylock(mutex);

	return !(result == EOWNERDEAD ? pthread_mutex_consistent(mutex) : result);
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
