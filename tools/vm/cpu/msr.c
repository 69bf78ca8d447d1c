// SPDX-License-Identifier: GPL-2.0
/*
 * RDMSR and WRMSR of the tracing and PMU registers. Where silicon would raise #GP, the access is
 * reported as a violation and has no effect.
 */
#include "msr.h"

#include "arch.h"
#include "bts.h"
#include "config.h"
#include "vcpu.h"

#define MSR_MICROCODE	      0x8b
#define MSR_PLATFORM_INFO     0xce
#define MSR_ARCH_CAPABILITIES 0x10a
#define MSR_MISC_ENABLE	      0x1a0
#define MISC_PMU_AVAILABLE    BIT(7)
#define MISC_BTS_UNAVAILABLE  BIT(11)
#define MISC_PEBS_UNAVAILABLE BIT(12)

#define CCCR_BITS 0xcffff000
#define ESCR_BITS LOW_BITS(31)

/* In NetBurst's IA32_PEBS_ENABLE. The higher bits enable NetBurst's PEBS, which is not modelled. */
#define REPLAY_TAGGING_BITS LOW_BITS(25)

/* A bank is a series of registers of one kind. Its id is the MSR number of the first. */
enum bank_id {
	MSR_PMC = 0xc1,
	MSR_PERFEVTSEL = 0x186,
	MSR_DEBUGCTL = 0x1d9,
	MSR_NETBURST_COUNTER = 0x300,
	MSR_FIXED_CTR = 0x309,
	MSR_PERF_CAPABILITIES = 0x345,
	MSR_NETBURST_CCCR = 0x360,
	MSR_FIXED_CTR_CTRL = 0x38d,
	MSR_GLOBAL_STATUS = 0x38e,
	MSR_GLOBAL_CTRL = 0x38f,
	MSR_GLOBAL_OVF_CTRL = 0x390,
	MSR_NETBURST_ESCR = 0x3a0,
	MSR_PEBS_ENABLE = 0x3f1,
	MSR_PEBS_DATA_CFG = 0x3f2,
	MSR_PEBS_LD_LAT = 0x3f6,
	MSR_FULL_WIDTH_PMC = 0x4c1,
	MSR_RTIT_OUTPUT = 0x560,
	MSR_RTIT_CONTROL = 0x570,
	MSR_RTIT_ADDR = 0x580,
	MSR_DS_AREA = 0x600,
};

struct bank {
	enum bank_id id;
	unsigned int size; /* on the largest CPU */
	const char *name;
};

/* On NetBurst these are searched first, because some of their numbers are in common_banks too. */
static const struct bank netburst_banks[] = {
	{ MSR_NETBURST_COUNTER, NETBURST_COUNTERS, "a NetBurst counter" },
	{ MSR_NETBURST_CCCR, NETBURST_COUNTERS, "a CCCR" },
	{ MSR_NETBURST_ESCR, NETBURST_ESCRS, "an ESCR" },
};

static const struct bank common_banks[] = {
	{ MSR_DEBUGCTL, 1, "IA32_DEBUGCTL" },
	{ MSR_DS_AREA, 1, "IA32_DS_AREA" },
	{ MSR_PMC, MAX_GENERAL_COUNTERS, "IA32_PMCx" },
	{ MSR_FULL_WIDTH_PMC, MAX_GENERAL_COUNTERS, "IA32_A_PMCx" },
	{ MSR_PERFEVTSEL, MAX_GENERAL_COUNTERS, "IA32_PERFEVTSELx" },
	{ MSR_FIXED_CTR, MAX_FIXED_COUNTERS, "IA32_FIXED_CTRx" },
	{ MSR_FIXED_CTR_CTRL, 1, "IA32_FIXED_CTR_CTRL" },
	{ MSR_GLOBAL_STATUS, 1, "IA32_PERF_GLOBAL_STATUS" },
	{ MSR_GLOBAL_CTRL, 1, "IA32_PERF_GLOBAL_CTRL" },
	{ MSR_GLOBAL_OVF_CTRL, 1, "IA32_PERF_GLOBAL_OVF_CTRL" },
	{ MSR_PERF_CAPABILITIES, 1, "IA32_PERF_CAPABILITIES" },
	{ MSR_PEBS_ENABLE, 1, "IA32_PEBS_ENABLE" },
	{ MSR_PEBS_DATA_CFG, 1, "MSR_PEBS_DATA_CFG" },
	{ MSR_PEBS_LD_LAT, 1, "MSR_PEBS_LD_LAT" },
	{ MSR_RTIT_OUTPUT, 2, "IA32_RTIT_OUTPUT_*" },
	{ MSR_RTIT_CONTROL, 3, "IA32_RTIT_*" },
	{ MSR_RTIT_ADDR, 8, "IA32_RTIT_ADDRx" },
};

static const struct bank *find_bank(const struct bank *banks, size_t count, u32 number)
{
	for (size_t i = 0; i < count; i++)
		if (number - banks[i].id < banks[i].size)
			return &banks[i];
	return NULL;
}

static bool is_netburst(void)
{
	return config.model->pmu == PMU_NETBURST;
}

static const struct bank *bank_of(u32 number)
{
	const struct bank *bank = NULL;

	if (is_netburst())
		bank = find_bank(netburst_banks, ARRAY_SIZE(netburst_banks), number);
	return bank ? bank : find_bank(common_banks, ARRAY_SIZE(common_banks), number);
}

/* cpu->debugctl has the bits where arch.h puts them. NetBurst's MSR has them lower. */
static u64 debugctl_to_msr(u64 value)
{
	u64 fixed = DEBUGCTL_LBR | DEBUGCTL_BTF;

	return is_netburst() ? (value & fixed) | (value & ~fixed) >> DEBUGCTL_NETBURST_SHIFT
			     : value;
}

static u64 debugctl_from_msr(u64 value)
{
	u64 fixed = DEBUGCTL_LBR | DEBUGCTL_BTF;

	return is_netburst() ? (value & fixed) | (value & ~fixed) << DEBUGCTL_NETBURST_SHIFT
			     : value;
}

static bool is_pt(enum bank_id id)
{
	return id == MSR_RTIT_OUTPUT || id == MSR_RTIT_CONTROL || id == MSR_RTIT_ADDR;
}

static bool exists(const struct vcpu *cpu, enum bank_id id, unsigned int index)
{
	if (is_pt(id))
		return pt_msr_exists(cpu, id + index);

	switch (id) {
	case MSR_DEBUGCTL:
	case MSR_NETBURST_COUNTER:
	case MSR_NETBURST_CCCR:
	case MSR_NETBURST_ESCR:
		return true;
	case MSR_PMC:
	case MSR_PERFEVTSEL:
		return index < nr_general_counters();
	case MSR_FULL_WIDTH_PMC:
		return index < nr_general_counters() && config.capabilities & CAPABILITY_FULL_WIDTH;
	case MSR_FIXED_CTR:
		return index < nr_fixed_counters();
	case MSR_DS_AREA:
		return has_debug_store();
	case MSR_PEBS_ENABLE:
		return has_pebs();
	case MSR_PEBS_DATA_CFG:
		/* NetBurst has MSR_PEBS_MATRIX_VERT there. */
		return config.capabilities & CAPABILITY_ADAPTIVE || is_netburst();
	case MSR_PEBS_LD_LAT:
		return pebs_format() >= 1;
	default:
		return pmu_version() >= 2;
	}
}

static u64 writable_bits(enum bank_id id, unsigned int index)
{
	switch (id) {
	case MSR_DEBUGCTL:
		return debugctl_to_msr(config.model->debugctl);
	case MSR_DS_AREA:
		return kernel_is_32_bit ? LOW_BITS(32) : ~0ULL;
	case MSR_PMC:
	case MSR_NETBURST_COUNTER:
		return ~0ULL;
	case MSR_NETBURST_CCCR:
		return CCCR_BITS;
	case MSR_NETBURST_ESCR:
		return ESCR_BITS;
	case MSR_FULL_WIDTH_PMC:
		return counter_value_bits(index);
	case MSR_FIXED_CTR:
		return counter_value_bits(FIRST_FIXED_COUNTER + index);
	case MSR_PERFEVTSEL:
		return counter_select_bits();
	case MSR_FIXED_CTR_CTRL:
		return counters_fixed_control_bits();
	case MSR_PEBS_ENABLE:
		return is_netburst() ? REPLAY_TAGGING_BITS : config.model->events->pebs_enable_bits;
	case MSR_PEBS_DATA_CFG:
		return is_netburst() ? LOW_BITS(32) : PEBS_DATA_CONFIG_BITS;
	case MSR_PEBS_LD_LAT:
		return LOW_BITS(16);
	case MSR_GLOBAL_CTRL:
		return counters_present() | (config.model->has_e_core ? STATUS_METRICS : 0);
	case MSR_GLOBAL_OVF_CTRL:
		return counters_present() | STATUS_DS_BUFFER | STATUS_CONDITION_CHANGED |
		       (pmu_version() >= 3 ? STATUS_UNCORE : 0) |
		       (pmu_version() >= 4 ? STATUS_FROZEN | STATUS_SIDE_CHANNEL : 0) |
		       (config.model->pt.outputs ? STATUS_TOPA_PMI : 0);
	default:
		return 0;
	}
}

static u64 load(const struct vcpu *cpu, enum bank_id id, unsigned int index)
{
	switch (id) {
	case MSR_DEBUGCTL:
		return debugctl_to_msr(cpu->debugctl);
	case MSR_NETBURST_COUNTER:
		return cpu->netburst.value[index];
	case MSR_NETBURST_CCCR:
		return cpu->netburst.cccr[index];
	case MSR_NETBURST_ESCR:
		return cpu->netburst.escr[index];
	case MSR_DS_AREA:
		return cpu->ds_area;
	case MSR_PMC:
	case MSR_FULL_WIDTH_PMC:
		return cpu->counters.value[index];
	case MSR_FIXED_CTR:
		return cpu->counters.value[FIRST_FIXED_COUNTER + index];
	case MSR_PERFEVTSEL:
		return cpu->counters.select[index];
	case MSR_FIXED_CTR_CTRL:
		return cpu->counters.fixed_control;
	case MSR_GLOBAL_STATUS:
		return cpu->counters.status;
	case MSR_GLOBAL_CTRL:
		return cpu->counters.global_control;
	case MSR_PEBS_ENABLE:
		return cpu->pebs.enable;
	case MSR_PEBS_DATA_CFG:
		return cpu->pebs.data_config;
	case MSR_PEBS_LD_LAT:
		return cpu->pebs.latency_threshold;
	case MSR_PERF_CAPABILITIES:
		return config.capabilities;
	default:
		return is_pt(id) ? pt_msr_load(cpu, id + index) : 0;
	}
}

static void store(struct vcpu *cpu, enum bank_id id, unsigned int index, u64 value)
{
	struct counters *counters = &cpu->counters;

	switch (id) {
	case MSR_DEBUGCTL:
		bts_set_debugctl(cpu, debugctl_from_msr(value));
		break;
	case MSR_NETBURST_COUNTER:
		cpu->netburst.value[index] = value & LOW_BITS(NETBURST_COUNTER_BITS);
		break;
	case MSR_NETBURST_CCCR:
		cpu->netburst.cccr[index] = value;
		netburst_reprogram(cpu);
		break;
	case MSR_NETBURST_ESCR:
		cpu->netburst.escr[index] = value;
		netburst_reprogram(cpu);
		break;
	case MSR_DS_AREA:
		cpu->ds_area = value;
		break;
	case MSR_PMC: /* takes 32 bits, and extends their sign */
		counter_set(cpu, index, (int32_t)value);
		break;
	case MSR_FULL_WIDTH_PMC:
		counter_set(cpu, index, value);
		break;
	case MSR_FIXED_CTR:
		counter_set(cpu, FIRST_FIXED_COUNTER + index, value);
		break;
	case MSR_PERFEVTSEL:
		counters->select[index] = value;
		counters_reprogram(cpu);
		break;
	case MSR_FIXED_CTR_CTRL:
		counters->fixed_control = value;
		counters_reprogram(cpu);
		break;
	case MSR_GLOBAL_CTRL:
		counters->global_control = value;
		counters_reprogram(cpu);
		break;
	case MSR_GLOBAL_OVF_CTRL:
		counters->status &= ~value;
		break;
	case MSR_PEBS_ENABLE:
		cpu->pebs.enable = value;
		counters_reprogram(cpu);
		break;
	case MSR_PEBS_DATA_CFG:
		cpu->pebs.data_config = value;
		break;
	case MSR_PEBS_LD_LAT:
		cpu->pebs.latency_threshold = value;
		break;
	default:
		if (is_pt(id))
			pt_msr_store(cpu, id + index, value);
		break;
	}
}

static u64 misc_enable(u64 value)
{
	value &= ~(MISC_PMU_AVAILABLE | MISC_BTS_UNAVAILABLE | MISC_PEBS_UNAVAILABLE);
	if (nr_general_counters() || is_netburst())
		value |= MISC_PMU_AVAILABLE;
	if (!has_debug_store() || config.has[QUIRK_FIRMWARE_OFF])
		value |= MISC_BTS_UNAVAILABLE;
	if (!has_pebs() || config.has[QUIRK_FIRMWARE_OFF])
		value |= MISC_PEBS_UNAVAILABLE;
	return value;
}

static u64 read_other(u32 number, u64 from_qemu)
{
	switch (number) {
	case MSR_MICROCODE:
		return config.model->microcode ? (u64)config.model->microcode << 32 : from_qemu;
	case MSR_PLATFORM_INFO:
		return config.model->bus_ratio << 8;
	case MSR_ARCH_CAPABILITIES:
		return config.model->arch_capabilities;
	case MSR_MISC_ENABLE:
		return misc_enable(from_qemu);
	default:
		return from_qemu;
	}
}

u64 msr_read(struct vcpu *cpu, u32 number, u64 from_qemu)
{
	const struct bank *bank = bank_of(number);
	const u64 *lbr = lbr_register(&cpu->lbr, number);

	if (!bank)
		return lbr ? *lbr : read_other(number, from_qemu);

	vcpu_count(cpu, STAT_MSR_READS, 1);
	if (!exists(cpu, bank->id, number - bank->id)) {
		violation(cpu, "read of %s (0x%x), which this CPU lacks", bank->name, number);
		return 0;
	}
	return load(cpu, bank->id, number - bank->id);
}

/* Returns why the write is illegal, or NULL. */
static const char *check_write(const struct vcpu *cpu, enum bank_id id, unsigned int index,
			       u64 value)
{
	if (!exists(cpu, id, index))
		return "this CPU lacks the register";
	if (is_pt(id))
		return pt_msr_check(cpu, id + index, value);
	if (id == MSR_DEBUGCTL && pt_conflicts(cpu->pt.registers.control, value))
		return "this CPU forbids BTS or LBR beside Processor Trace";
	if (id == MSR_GLOBAL_STATUS || id == MSR_PERF_CAPABILITIES)
		return "the register is read-only";
	if (id == MSR_DS_AREA && !is_canonical(value))
		return "the address is not canonical";
	if (id == MSR_PEBS_ENABLE && value && config.has[QUIRK_FIRMWARE_OFF])
		return "IA32_MISC_ENABLE says that PEBS is unavailable";
	if (value & ~writable_bits(id, index))
		return "a reserved bit is set";
	return NULL;
}

void msr_write(struct vcpu *cpu, u32 number, u64 value)
{
	const struct bank *bank = bank_of(number);
	u64 *lbr = lbr_register(&cpu->lbr, number);
	const char *why_illegal;

	if (lbr)
		*lbr = value;
	if (!bank)
		return;

	vcpu_count(cpu, STAT_MSR_WRITES, 1);
	why_illegal = check_write(cpu, bank->id, number - bank->id, value);
	if (why_illegal)
		violation(cpu, "write of 0x%llx to %s (0x%x): %s", value, bank->name, number,
			  why_illegal);
	else
		store(cpu, bank->id, number - bank->id, value);
}

void msr_reset_debug_store(struct vcpu *cpu)
{
	bts_set_debugctl(cpu, 0);
	cpu->ds_area = 0;
}

void msr_reset_all(struct vcpu *cpu)
{
	msr_reset_debug_store(cpu);
	vcpu_set_job(cpu, JOB_PT, false);
	cpu->pt = (struct pt){ 0 };
	cpu->pebs = (struct pebs){ 0 };
	cpu->counters = (struct counters){ 0 };
	counters_reprogram(cpu);
}
