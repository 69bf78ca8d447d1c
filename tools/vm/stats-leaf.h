/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUID leaf at which a guest, in either mode, asks for the virtual CPU's statistics. */
#ifndef VM_STATS_LEAF_H
#define VM_STATS_LEAF_H

/* Takes an enum statistic in ECX. Returns its value in EDX:EAX, and this number in EBX. */
#define STATS_CPUID_LEAF 0x53544154

/* Added to a statistic: that of the asking CPU alone. */
#define STATS_OF_THIS_CPU 0x100

/* In place of a statistic: the PEBS samples of a counter of the asking CPU, stored or not. */
#define STATS_SAMPLES	   0x200
#define STATS_USER_SAMPLES 0x300 /* neither of whose addresses is in the kernel */
#define STATS_MISTAKEN	   0x400 /* others' such samples whose status names this counter too */
#define STATS_NR_COUNTERS  64	 /* add its bit's number in the global control register */

/* Likewise: the kernel's branches in the asking CPU's BTS buffer that its page tables map now. */
#define STATS_EXPOSED 0x500

/*
 * Another leaf, for the kernel: it stands for a VM entry and exit. In between, the guest ran
 * a loop in user mode at the address in ECX.
 */
#define RUN_GUEST_CPUID_LEAF 0x47554553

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
	NR_STATISTICS
};

#endif
