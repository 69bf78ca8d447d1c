/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The checksum that finds damage in a recording. */
#ifndef DSTRACE_BASE_CHECKSUM_H
#define DSTRACE_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Never 0. With an offset as the @seed, sound bytes that are in the wrong place fail too. */
uint32_t checksum(uint64_t seed, const void *bytes, size_t size);

#endif
