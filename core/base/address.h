/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Addresses as a trace has them. A 32-bit kernel's own get their upper 32 bits
 * set, so the top bit tells the kernel from a program wherever the trace is read.
 */
#ifndef DSTRACE_BASE_ADDRESS_H
#define DSTRACE_BASE_ADDRESS_H

#include <linux/bits.h>
#include <asm/page.h>
#include <asm/processor.h>

/* A cast to unsigned long is the way back. */
static inline u64 dstrace_address(unsigned long address)
{
	if (IS_ENABLED(CONFIG_X86_32) && address >= TASK_SIZE_MAX)
		return GENMASK_ULL(63, 32) | address;
	return address;
}

static inline bool dstrace_is_address(u64 address)
{
	if (IS_ENABLED(CONFIG_X86_32))
		return dstrace_address(address) == address;
	return __is_canonical_address(address, boot_cpu_data.x86_virt_bits);
}

#endif /* DSTRACE_BASE_ADDRESS_H */
