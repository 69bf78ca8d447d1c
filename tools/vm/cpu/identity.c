// SPDX-License-Identifier: GPL-2.0
/* Patches the results of CPUID with the model's signature, PMU and tracing features. */
#include "identity.h"

#include "config.h"
#include "guest.h"
#include "vcpu.h"

#define LEAF_FEATURES	   1
#define LEAF_MORE_FEATURES 7
#define LEAF_PMU	   0xa
#define LEAF_PT		   0x14
#define LEAF_CRYSTAL	   0x15
#define LEAF_CORE_KIND	   0x1a

#define E_CORE 0x20000001
#define P_CORE 0x40000001

/* Leaf 0xA lists what both kinds of core have. A P-core has 2 general and 1 fixed counter more. */
#define P_CORE_EAX_EXTRA (2 << 8)
#define P_CORE_EDX_EXTRA 1

#define ECX_DTES64 BIT(2)
#define ECX_DS_CPL BIT(4)
#define ECX_PDCM   BIT(15)
#define EDX_DS	   BIT(21)

#define MORE_EBX_PT		   BIT(25)
#define MORE_EDX_HYBRID		   BIT(15)
#define MORE_EDX_ARCH_CAPABILITIES BIT(29)

static void add_bits(struct vcpu *cpu, enum guest_register number, u32 bits)
{
	guest_set_register(cpu, number, guest_register(cpu, number) | bits);
}

static void set_all(struct vcpu *cpu, u32 eax, u32 ebx, u32 ecx, u32 edx)
{
	guest_set_register(cpu, REG_RAX, eax);
	guest_set_register(cpu, REG_RBX, ebx);
	guest_set_register(cpu, REG_RCX, ecx);
	guest_set_register(cpu, REG_RDX, edx);
}

static void add_debug_store(struct vcpu *cpu)
{
	add_bits(cpu, REG_RDX, EDX_DS);
	if (has_wide_debug_store())
		add_bits(cpu, REG_RCX, ECX_DTES64);
	if (config.model->debugctl & DEBUGCTL_OFF_OS)
		add_bits(cpu, REG_RCX, ECX_DS_CPL);
	if (pmu_version())
		add_bits(cpu, REG_RCX, ECX_PDCM);
}

static void add_more_features(struct vcpu *cpu)
{
	if (config.model->pt.outputs)
		add_bits(cpu, REG_RBX, MORE_EBX_PT);
	if (config.has[QUIRK_HYBRID] || config.model->has_e_core)
		add_bits(cpu, REG_RDX, MORE_EDX_HYBRID);
	if (config.model->arch_capabilities)
		add_bits(cpu, REG_RDX, MORE_EDX_ARCH_CAPABILITIES);
}

static void describe_pt(struct vcpu *cpu, u32 subleaf)
{
	const struct pt_abilities *pt = pt_abilities(cpu);
	u32 last_subleaf = pt->nr_ranges ? 1 : 0;

	if (subleaf > last_subleaf)
		set_all(cpu, 0, 0, 0, 0);
	else if (subleaf)
		set_all(cpu, pt->mtc_periods << 16 | pt->nr_ranges,
			pt->psb_periods << 16 | pt->cyc_thresholds, 0, 0);
	else
		set_all(cpu, last_subleaf, pt->features, pt->outputs, 0);
}

void identity_patch_cpuid(struct vcpu *cpu, u32 leaf, u32 subleaf)
{
	const struct model *model = config.model;

	switch (leaf) {
	case LEAF_FEATURES:
		guest_set_register(cpu, REG_RAX, model->signature);
		if (has_debug_store())
			add_debug_store(cpu);
		break;
	case LEAF_MORE_FEATURES:
		if (!subleaf)
			add_more_features(cpu);
		break;
	case LEAF_PMU:
		if (model->pmu == PMU_ARCHITECTURAL)
			set_all(cpu, model->pmu_eax - model->has_e_core * P_CORE_EAX_EXTRA,
				model->pmu_ebx, model->pmu_ecx,
				model->pmu_edx - model->has_e_core * P_CORE_EDX_EXTRA);
		break;
	case LEAF_PT:
		if (model->pt.outputs)
			describe_pt(cpu, subleaf);
		break;
	case LEAF_CRYSTAL: /* with no frequency, because the TSC runs at the host's */
		if (model->ticks_per_crystal)
			set_all(cpu, 2, 2 * model->ticks_per_crystal, 0, 0);
		break;
	case LEAF_CORE_KIND:
		if (model->has_e_core)
			set_all(cpu, vcpu_index(cpu) ? E_CORE : P_CORE, 0, 0, 0);
		break;
	case RUN_GUEST_CPUID_LEAF:
		if (cpu->jobs & JOB_PT)
			pt_run_guest(cpu, subleaf);
		break;
	case STATS_CPUID_LEAF:
		guest_set_edx_eax(cpu, vcpu_read_statistic(cpu, subleaf));
		guest_set_register(cpu, REG_RBX, STATS_CPUID_LEAF);
		break;
	default:
		break;
	}
}
