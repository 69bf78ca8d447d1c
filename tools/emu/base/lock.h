/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_BASE_LOCK_H
#define DSTRACE_EMU_BASE_LOCK_H

#include <linux/futex.h>

#include "base/libc.h"
#include "base/sys.h"

/* Above these two bits is the page of the holder's stack pointer. */
#define LOCK_HELD   1U
#define LOCK_WANTED 2U

struct lock {
	uint32_t state;
	int32_t home; /* the process whose memory this is, once it has had a child in there; or 0 */
	bool is_orphaned; /* its holder died, so what it guards may be half changed */
};

/* A child of vfork lives on if its parent is killed, perhaps with the lock held. */
static inline void lock_wait(struct lock *lock, uint32_t seen)
{
	const long patience_ns = 200000000;

	if (wait_while(&lock->state, seen, FUTEX_PRIVATE_FLAG, patience_ns) == -ETIMEDOUT &&
	    lock->home && sys(getpid) != lock->home && sys(getppid) != lock->home && sys(getppid) &&
	    __sync_bool_compare_and_swap(&lock->state, seen, 0))
		lock->is_orphaned = true;
}

static inline uint32_t lock_state_for(uint64_t sp)
{
	return sp / PAGE << 2 | LOCK_HELD;
}

static inline void lock(struct lock *lock)
{
	uint32_t mine = lock_state_for((uintptr_t)__builtin_frame_address(0)), seen;

	while ((seen = __sync_val_compare_and_swap(&lock->state, 0, mine))) {
		if (!__sync_bool_compare_and_swap(&lock->state, seen, seen | LOCK_WANTED))
			continue;
		lock_wait(lock, seen | LOCK_WANTED);
		/* Others may still be waiting. */
		mine |= LOCK_WANTED;
	}
}

static inline void unlock(struct lock *lock)
{
	if (__atomic_exchange_n(&lock->state, 0, __ATOMIC_RELEASE) & LOCK_WANTED)
		sys(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

/* Locks after a task with this stack may have been killed. True if it had the lock. */
static inline bool lock_after_death(struct lock *wanted, const void *stack, uint64_t size)
{
	uint32_t seen = __atomic_load_n(&wanted->state, __ATOMIC_ACQUIRE);

	if (seen && seen - lock_state_for((uintptr_t)stack) < size / PAGE << 2)
		return true;
	/* It may have died before it could wake the next. */
	sys(futex, &wanted->state, FUTEX_WAKE_PRIVATE, 1);
	lock(wanted);
	return false;
}

#endif
