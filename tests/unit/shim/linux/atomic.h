/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_ATOMIC_H
#define SHIM_LINUX_ATOMIC_H

#include <linux/types.h>

typedef u64 atomic64_t;

#define atomic64_read_acquire(word)	  __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define atomic64_set_release(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define atomic64_xchg(word, value)	  __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST)

#endif
