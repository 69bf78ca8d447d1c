/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* How much memory this process may lock, which bounds the sizes of its rings. */
#ifndef DSTRACE_BASE_LOCKABLE_H
#define DSTRACE_BASE_LOCKABLE_H

#include <stdint.h>

/*
 * What all the threads of a running process get between them, when there is no limit.
 * A 32-bit kernel has little address space for such buffers.
 */
#define MOST_LOCKED ((sizeof(void *) == 4 ? 112ULL : 1024ULL) << 20)

/* The bytes that this process may lock, up to MOST_LOCKED. */
uint64_t lockable_memory(void);

#endif
