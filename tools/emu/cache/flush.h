/* SPDX-License-Identifier: GPL-2.0 */
/* The cache is bounded: when a part of it is full, all is thrown away. */
#ifndef DSTRACE_EMU_CACHE_FLUSH_H
#define DSTRACE_EMU_CACHE_FLUSH_H

#include "base/state.h"

/* With the lock, or with no other thread. False if there is no memory, or a thread is stuck inside.
 */
bool cache_flush(struct thread *thread);

/* Counts the flushes, and is odd during one. */
uint32_t cache_generation(void);

#endif
