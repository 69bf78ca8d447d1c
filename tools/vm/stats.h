/* SPDX-License-Identifier: GPL-2.0 */
/* The virtual CPU's statistics, shared by the plugin and by dstrace-vm-stats in the guest. */
#ifndef VM_STATS_H
#define VM_STATS_H

#include <cpuid.h>
#include <stdint.h>
#include <stdio.h>

/* Takes an enum statistic in ECX. Returns its value in EDX:EAX, and this number in EBX. */
#define STATS_CPUID_LEAF 0x53544154

enum statistic {
	STAT_MSR_READS,
	STAT_MSR_WRITES,
	STAT_PMIS,
	STAT_BTS_PMIS,
	STAT_BTS_RECORDS,
	STAT_BTS_DROPPED,
	STAT_PMI_INSTRUCTIONS,
	STAT_PMI_RECORDS,
	STAT_PEBS_RECORDS,
	STAT_PT_BYTES,
	STAT_VIOLATIONS,
	NR_STATS
};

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
