// SPDX-License-Identifier: GPL-2.0
/* Reads, checks and writes the IA32_RTIT_* MSRs. */
#include "pt-registers.h"

#include "arch.h"
#include "config.h"
#include "vcpu.h"

#define MSR_OUTPUT_BASE	     0x560
#define MSR_OUTPUT_MASK_PTRS 0x561
#define MSR_CTL		     0x570
#define MSR_STATUS	     0x571
#define MSR_CR3_MATCH	     0x572
#define MSR_FIRST_ADDR	     0x580

#define PT_STATUS_FILTER  BIT(0)
#define PT_STATUS_CONTEXT BIT(1)
#define PT_STATUS_TRIGGER BIT(2)
#define BYTE_COUNT_SHIFT  32
#define BYTE_COUNT_BITS	  LOW_BITS(17)

#define FIELD(first_bit) (0xfULL << (first_bit))

const struct pt_abilities *pt_abilities(const struct vcpu *cpu)
{
	return vcpu_index(cpu) ? &config.pt_of_other_cpus : &config.pt_of_first_cpu;
}

bool pt_conflicts(u64 control, u64 debugctl)
{
	bool stores_branches = debugctl & DEBUGCTL_TR && debugctl & DEBUGCTL_BTS;

	return config.model->pt_excludes_bts && control & CTL_TRACE &&
	       (stores_branches || debugctl & DEBUGCTL_LBR);
}

bool pt_msr_exists(const struct vcpu *cpu, u32 number)
{
	const struct pt_abilities *abilities = pt_abilities(cpu);

	if (number >= MSR_FIRST_ADDR)
		return (number - MSR_FIRST_ADDR) / 2 < abilities->nr_ranges;
	return abilities->outputs;
}

static u64 load_status(const struct vcpu *cpu)
{
	const struct pt_abilities *abilities = pt_abilities(cpu);
	const struct pt *pt = &cpu->pt;
	u64 status = pt->registers.status;

	if (pt->registers.control & CTL_TRACE && !status)
		status |= PT_STATUS_TRIGGER;
	if (pt->context_enabled)
		status |= PT_STATUS_CONTEXT;
	if (pt->filter_enabled && abilities->features & PT_HAS_IP_FILTER)
		status |= PT_STATUS_FILTER;
	if (abilities->features & PT_HAS_PSB_AND_CYC)
		status |= (pt->registers.byte_count & BYTE_COUNT_BITS) << BYTE_COUNT_SHIFT;
	return status;
}

u64 pt_msr_load(const struct vcpu *cpu, u32 number)
{
	const struct pt_registers *registers = &cpu->pt.registers;

	switch (number) {
	case MSR_OUTPUT_BASE:
		return registers->output_base;
	case MSR_OUTPUT_MASK_PTRS:
		return registers->output_pointers | LOW_BITS(OUTPUT_ALIGNMENT_BITS);
	case MSR_CTL:
		return registers->control;
	case MSR_STATUS:
		return load_status(cpu);
	case MSR_CR3_MATCH:
		return registers->cr3_match;
	default:
		return registers->ranges[(number - MSR_FIRST_ADDR) / 2][number % 2];
	}
}

static u64 control_bits(const struct pt_abilities *abilities)
{
	u64 bits = CTL_TRACE | CTL_OS | CTL_USER | CTL_TOPA | CTL_TSC | CTL_NO_RET_COMPRESSION |
		   CTL_BRANCH | LOW_BITS(4 * abilities->nr_ranges) << CTL_FIRST_RANGE;

	if (abilities->features & PT_HAS_CR3_FILTER)
		bits |= CTL_CR3_FILTER;
	if (abilities->features & PT_HAS_PSB_AND_CYC)
		bits |= CTL_CYC | FIELD(CTL_CYC_THRESHOLD) | FIELD(CTL_PSB_PERIOD);
	if (abilities->features & PT_HAS_MTC)
		bits |= CTL_MTC | FIELD(CTL_MTC_PERIOD);
	if (abilities->features & PT_HAS_PTWRITE)
		bits |= CTL_PTWRITE | CTL_FUP_ON_PTWRITE;
	return bits;
}

static u64 writable_bits(const struct pt_abilities *abilities, u32 number)
{
	bool counts_bytes = abilities->features & PT_HAS_PSB_AND_CYC;

	switch (number) {
	case MSR_OUTPUT_BASE:
		return LOW_BITS(PHYSICAL_ADDRESS_BITS) & ~LOW_BITS(OUTPUT_ALIGNMENT_BITS);
	case MSR_CTL:
		return control_bits(abilities);
	case MSR_STATUS:
		return PT_STATUS_FILTER | PT_STATUS_CONTEXT | PT_STATUS_TRIGGER | PT_STATUS_ERROR |
		       PT_STATUS_STOPPED | (counts_bytes ? BYTE_COUNT_BITS << BYTE_COUNT_SHIFT : 0);
	case MSR_CR3_MATCH:
		return ~LOW_BITS(5);
	default:
		return ~0ULL;
	}
}

static bool is_listed(u64 control, unsigned int field, u16 choices)
{
	return !pt_field(control, field) || choices & BIT(pt_field(control, field));
}

static const char *check_control(const struct vcpu *cpu, u64 value)
{
	const struct pt_abilities *abilities = pt_abilities(cpu);
	u64 old = cpu->pt.registers.control;

	if (old & value & CTL_TRACE && old != value)
		return "it changes while TraceEn stays set";
	if (!is_listed(value, CTL_MTC_PERIOD, abilities->mtc_periods) ||
	    !is_listed(value, CTL_CYC_THRESHOLD, abilities->cyc_thresholds) ||
	    !is_listed(value, CTL_PSB_PERIOD, abilities->psb_periods))
		return "CPUID does not list that MTC period, CYC threshold or PSB period";
	for (int i = 0; i < MAX_PT_RANGES; i++)
		if (pt_range_use(value, i) > RANGE_STOP)
			return "an address range has a reserved use";

	if (!(value & CTL_TRACE))
		return NULL;
	if (!(value & CTL_TOPA) && !(abilities->outputs & PT_HAS_SINGLE_RANGE))
		return "this CPU lacks single-range output";
	if (!(value & CTL_BRANCH) && config.model->pt_needs_branches)
		return "this CPU needs BranchEn";
	if (pt_conflicts(value, cpu->debugctl))
		return "this CPU forbids Processor Trace beside BTS or LBR";
	return NULL;
}

const char *pt_msr_check(const struct vcpu *cpu, u32 number, u64 value)
{
	if (value & ~writable_bits(pt_abilities(cpu), number))
		return "a reserved bit is set";
	if (number == MSR_CTL)
		return check_control(cpu, value);
	if (cpu->pt.registers.control & CTL_TRACE)
		return "TraceEn is set";
	if (number >= MSR_FIRST_ADDR && !is_canonical(value))
		return "the address is not canonical";
	return NULL;
}

static void store_control(struct vcpu *cpu, u64 value)
{
	bool toggles = (cpu->pt.registers.control ^ value) & CTL_TRACE;

	if (toggles && !(value & CTL_TRACE))
		pt_stop(cpu, cpu->block_end);
	cpu->pt.registers.control = value;
	if (toggles && value & CTL_TRACE)
		pt_start(cpu, cpu->block_end);
}

void pt_msr_store(struct vcpu *cpu, u32 number, u64 value)
{
	struct pt_registers *registers = &cpu->pt.registers;

	switch (number) {
	case MSR_OUTPUT_BASE:
		registers->output_base = value;
		break;
	case MSR_OUTPUT_MASK_PTRS:
		registers->output_pointers = value;
		break;
	case MSR_CTL:
		store_control(cpu, value);
		break;
	case MSR_STATUS:
		registers->status = value & (PT_STATUS_ERROR | PT_STATUS_STOPPED);
		registers->byte_count = value >> BYTE_COUNT_SHIFT;
		break;
	case MSR_CR3_MATCH:
		registers->cr3_match = value;
		break;
	default:
		registers->ranges[(number - MSR_FIRST_ADDR) / 2][number % 2] = value;
		break;
	}
}
