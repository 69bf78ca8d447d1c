/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of one virtual CPU. It belongs to the QEMU thread that runs that
 * CPU, so nothing is locked; other threads read only the statistics.
 */
#ifndef VM_VCPU_H
#define VM_VCPU_H

#include "../stats.h"
#include "bts.h"
#include "counters.h"
#include "flow.h"
#include "idt.h"
#include "lbr.h"
#include "netburst.h"
#include "pebs.h"
#include "pmi.h"
#include "pt.h"
#include "step.h"

#define MAX_VCPUS 8

/* A job is work that the plugin must do at each block. With none, the callbacks return at once. */
enum job {
	JOB_PATCH_RESULTS = BIT(0), /* the results of a CPUID or RDMSR must be patched */
	JOB_BTS = BIT(1),
	JOB_COUNT = BIT(2),
	JOB_PMI_SKID = BIT(3),	/* a PMI that skids is on its way to the APIC */
	JOB_PMI_METER = BIT(4), /* a BTS PMI was delivered, and its handler has not returned */
	JOB_PT = BIT(5),
	JOB_STEP = BIT(6), /* counts by the instruction, in place of JOB_COUNT */
	JOB_COUNT_NETBURST = BIT(7),

	JOBS_FOLLOWING_FLOW = JOB_BTS | JOB_PMI_METER | JOB_PT | JOB_STEP,
};

/* A CPUID or RDMSR that QEMU is executing, and whose results are then corrected. */
struct pending_read {
	enum insn_kind kind;
	u32 eax, ecx;
};

struct vcpu {
	unsigned int jobs;
	u64 code_page;	       /* of the running block, while there is a job */
	struct insn block_end; /* the instruction that ends the running block, once it has begun */
	struct pending_read pending_read;
	unsigned int pauses;

	u64 debugctl; /* with its bits where arch.h has them */
	u64 ds_area;
	struct bts bts;
	struct lbr lbr;
	struct counters counters;
	struct netburst netburst;
	struct pmi pmi;
	struct pt pt;
	struct pebs pebs;
	struct step step;

	struct frame iret_target; /* valid if block_end is an IRET */
	struct idt idt;

	struct qemu_cpu *qemu;
	u64 stats[NR_STATISTICS];
	u64 samples[STATS_NR_COUNTERS], user_samples[STATS_NR_COUNTERS];
	u64 mistaken[STATS_NR_COUNTERS];

	struct cache cache;
} __attribute__((aligned(64)));

extern struct vcpu vcpus[MAX_VCPUS];

static inline int vcpu_index(const struct vcpu *cpu)
{
	return cpu - vcpus;
}

static inline void vcpu_set_job(struct vcpu *cpu, enum job job, bool wanted)
{
	cpu->jobs = wanted ? cpu->jobs | job : cpu->jobs & ~job;
}

static inline void vcpu_count(struct vcpu *cpu, enum statistic which, u64 amount)
{
	__atomic_store_n(&cpu->stats[which], cpu->stats[which] + amount, __ATOMIC_RELAXED);
}

uint64_t vcpus_total(enum statistic which);
u64 vcpu_read_statistic(struct vcpu *cpu, u32 subleaf);

/* The guest broke a rule of the architecture. It runs on, and dstrace-vm fails at the end. */
void violation(struct vcpu *cpu, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
