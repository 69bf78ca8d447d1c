/* SPDX-License-Identifier: GPL-2.0 */
/* The MSRs of Processor Trace, and what each CPU allows in them. */
#ifndef VM_PT_REGISTERS_H
#define VM_PT_REGISTERS_H

#include "types.h"

#define MAX_PT_RANGES 2

#define CTL_TRACE	       BIT(0)
#define CTL_CYC		       BIT(1)
#define CTL_OS		       BIT(2)
#define CTL_USER	       BIT(3)
#define CTL_FUP_ON_PTWRITE     BIT(5)
#define CTL_CR3_FILTER	       BIT(7)
#define CTL_TOPA	       BIT(8)
#define CTL_MTC		       BIT(9)
#define CTL_TSC		       BIT(10)
#define CTL_NO_RET_COMPRESSION BIT(11)
#define CTL_PTWRITE	       BIT(12)
#define CTL_BRANCH	       BIT(13)
#define CTL_ANY_FILTER_RANGE   (0x11ULL << CTL_FIRST_RANGE)
#define CTL_ANY_STOP_RANGE     (0x22ULL << CTL_FIRST_RANGE)

/* Where the fields of four bits begin. */
#define CTL_MTC_PERIOD	  14
#define CTL_CYC_THRESHOLD 19
#define CTL_PSB_PERIOD	  24
#define CTL_FIRST_RANGE	  32

#define PT_STATUS_ERROR	  BIT(4)
#define PT_STATUS_STOPPED BIT(5)

#define PT_HAS_CR3_FILTER  BIT(0)
#define PT_HAS_PSB_AND_CYC BIT(1)
#define PT_HAS_IP_FILTER   BIT(2)
#define PT_HAS_MTC	   BIT(3)
#define PT_HAS_PTWRITE	   BIT(4)

#define PT_HAS_MANY_ENTRIES BIT(1)
#define PT_HAS_SINGLE_RANGE BIT(2)

struct vcpu;

enum range_use {
	RANGE_UNUSED,
	RANGE_FILTER,
	RANGE_STOP,
};

/* As CPUID 0x14 lists them. */
struct pt_abilities {
	u32 features;
	u32 outputs; /* zero on a CPU without Processor Trace */
	u32 nr_ranges;
	u16 mtc_periods, cyc_thresholds, psb_periods;
};

struct pt_registers {
	u64 control;
	u64 status; /* Error and Stopped */
	u32 byte_count;
	u64 cr3_match;
	u64 ranges[MAX_PT_RANGES][2];

	/* Stale while TraceEn is set. */
	u64 output_base;
	u64 output_pointers;
};

static inline unsigned int pt_field(u64 control, unsigned int first_bit)
{
	return control >> first_bit & 0xf;
}

static inline enum range_use pt_range_use(u64 control, unsigned int range)
{
	return pt_field(control, CTL_FIRST_RANGE + 4 * range);
}

static inline u32 pt_psb_period(u64 control)
{
	return 2048U << pt_field(control, CTL_PSB_PERIOD);
}

const struct pt_abilities *pt_abilities(const struct vcpu *cpu);

/* True if the model forbids this pair of IA32_RTIT_CTL and IA32_DEBUGCTL. */
bool pt_conflicts(u64 control, u64 debugctl);

bool pt_msr_exists(const struct vcpu *cpu, u32 number);
u64 pt_msr_load(const struct vcpu *cpu, u32 number);

/* Returns why the write is illegal, or NULL. */
const char *pt_msr_check(const struct vcpu *cpu, u32 number, u64 value);
void pt_msr_store(struct vcpu *cpu, u32 number, u64 value);

#endif
