/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Parsing the kernel addresses that /proc prints. */
#ifndef DSTRACE_BASE_KERNEL_ADDRESS_H
#define DSTRACE_BASE_KERNEL_ADDRESS_H

#include <stdint.h>
#include <stdlib.h>

/*
 * An address in /proc/kallsyms or /proc/modules, as a trace has it: a 32-bit kernel's get their
 * upper half set. 0 if it is hidden. A 64-bit kernel's small values are offsets, and have more
 * digits.
 */
static inline uint64_t parse_kernel_address(const char *text, char **rest)
{
	uint64_t address = strtoull(text, rest, 16);

	if (address && *rest - text <= (long)sizeof("0x12345678") - 1)
		return address | UINT64_MAX << 32;
	return address;
}

#endif
