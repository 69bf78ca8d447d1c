/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUID leaf at which a guest, in either mode, asks for the virtual CPU's statistics. */
#ifndef VM_STATS_LEAF_H
#define VM_STATS_LEAF_H

/* Takes an enum statistic in ECX. Returns its value in EDX:EAX, and this number in EBX. */
#define STATS_CPUID_LEAF 0x53544154

/* Add this to an enum statistic to get the count of the calling CPU alone. */
#define STATS_OF_THIS_CPU 0x100

/*
 * In place of an enum statistic: the PEBS samples, stored or not, of one counter of the calling
 * CPU. Add the number of the counter's bit in IA32_PERF_GLOBAL_CTRL.
 */
#define STATS_SAMPLES	   0x200
#define STATS_USER_SAMPLES 0x300 /* only those whose IP and next IP are both in user mode */
#define STATS_MISTAKEN	   0x400 /* other counters' user samples whose status names this one */
#define STATS_NR_COUNTERS  64	 /* the number of bits in that register */

/*
 * In place of an enum statistic: the number of kernel branches in the calling CPU's BTS buffer
 * that its current page tables map, and that Meltdown could therefore read.
 */
#define STATS_EXPOSED 0x500

/*
 * The same, less the kernel's way out: the branches since BTS was last turned on, if the CPU has
 * not entered the kernel from user mode since then. No driver can hide those, and still trace them.
 */
#define STATS_EXPOSED_WORK 0x501

/*
 * A second leaf, for the kernel. It imitates a VM entry and exit, between which a KVM guest ran a
 * loop in user mode at the address in ECX.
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
