/* SPDX-License-Identifier: GPL-2.0 */
/* The virtual CPU's statistics, shared by the plugin and by dstrace-vm-stats in the guest. */
#ifndef VM_STATS_H
#define VM_STATS_H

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

void stats_print(FILE *out, uint64_t (*value_of)(enum statistic));

#endif
