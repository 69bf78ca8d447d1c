// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/checksum.h"

uint32_t checksum(uint64_t seed, const void *bytes, size_t size)
{
	return (uint32_t)XXH3_64bits_withSeed(bytes, size, seed) ?: 1;
}
