/* SPDX-License-Identifier: GPL-2.0 */
/* The virtual CPU's statistics, shared by the plugin and by dstrace-vm-stats in the guest. */
#ifndef VM_STATS_H
#define VM_STATS_H

#include <cpuid.h>
#include <stdint.h>
#include <stdio.h>

#include "stats-leaf.h"

#define STATS_UNKNOWN UINT64_MAX

/* In the guest. On a real CPU every statistic is unknown. */
static inline uint64_t stats_ask(enum statistic which)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(STATS_CPUID_LEAF, which, eax, ebx, ecx, edx);
	return ebx == STATS_CPUID_LEAF ? (uint64_t)edx << 32 | eax : STATS_UNKNOWN;
}

void stats_print(FILE *out, uint64_t (*value_of)(enum statistic));

#endif
