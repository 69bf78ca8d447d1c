/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_BASE_LOCK_H
#define DSTRACE_EMU_BASE_LOCK_H

#include <linux/futex.h>

#include "base/sys.h"

/* 0 is free, 1 held, and 2 held with waiters. */
struct lock {
	uint32_t state;
};

static inline void lock(struct lock *lock)
{
	if (__sync_bool_compare_and_swap(&lock->state, 0, 1))
		return;
	while (__atomic_exchange_n(&lock->state, 2, __ATOMIC_ACQUIRE))
		sys(futex, &lock->state, FUTEX_WAIT_PRIVATE, 2);
}

static inline void unlock(struct lock *lock)
{
	if (__atomic_exchange_n(&lock->state, 0, __ATOMIC_RELEASE) == 2)
		sys(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

#endif
