// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <zlib.h>

#include "base/checksum.h"

uint32_t checksum(uint64_t seed, const void *bytes, size_t size)
{
	return crc32_z((uint32_t)(seed ^ seed >> 32), bytes, size) ?: 1;
}
