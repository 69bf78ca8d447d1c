/* SPDX-License-Identifier: GPL-2.0 */
/* 64-bit values that a 32-bit kernel, too, must read and write in one piece. */
#ifndef DSTRACE_BASE_WORD_H
#define DSTRACE_BASE_WORD_H

#include <linux/atomic.h>
#include <linux/types.h>

/* The word is aligned to 8, and writable: a load may be a CMPXCHG8B. */
static inline u64 dstrace_load_acquire(const u64 *word)
{
	return atomic64_read_acquire((const atomic64_t *)word);
}

static inline void dstrace_store_release(u64 *word, u64 value)
{
	atomic64_set_release((atomic64_t *)word, value);
}

static inline u64 dstrace_exchange(u64 *word, u64 value)
{
	return atomic64_xchg((atomic64_t *)word, value);
}

#endif /* DSTRACE_BASE_WORD_H */
