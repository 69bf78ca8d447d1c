/* SPDX-License-Identifier: GPL-2.0 */
/*
 * RLIMIT_AS and RLIMIT_DATA count our memory too. So the program's values are kept in struct
 * process, and the kernel's soft limits are those plus what we take. Its hard limits stay high,
 * since our part grows, and map_own() makes room for that.
 */
#ifndef DSTRACE_EMU_CACHE_FOOTPRINT_H
#define DSTRACE_EMU_CACHE_FOOTPRINT_H

#include "base/state.h"

enum footprint_flags {
	WITH_OURS = 1 << 0, /* it needs the lock */
	HARD_TOO = 1 << 1,  /* which cannot be undone */
};

/* With the lock: how many of the bytes that such a limit counts are ours. */
uint64_t footprint_size(enum own_limit_kind kind);

/* Sets the kernel's limits, if @limits are kept. */
void footprint_apply(const struct own_limits *limits, unsigned int flags);

/* Before a call of the program's that may take more memory. It takes the lock. */
void footprint_refresh(struct thread *thread);

#endif
