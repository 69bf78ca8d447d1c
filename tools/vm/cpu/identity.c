// SPDX-License-Identifier: GPL-2.0
#include "identity.h"

#include "config.h"
#include "guest.h"
#include "vcpu.h"

#define LEAF_FEATURES 1
#define LEAF_PMU      0xa

#define ECX_DTES64 BIT(2)
#define ECX_DS_CPL BIT(4)
#define ECX_PDCM   BIT(15)
#define EDX_DS	   BIT(21)

static void add_bits(struct vcpu *cpu, enum guest_register number, u32 bits)
{
	guest_set_register(cpu, number, guest_register(cpu, number) | bits);
}

void identity_answer(struct vcpu *cpu, u32 leaf, u32 subleaf)
{
	const struct model *model = config.model;

	switch (leaf) {
	case LEAF_FEATURES:
		guest_set_register(cpu, REG_RAX, model->signature);
		if (has_debug_store()) {
			add_bits(cpu, REG_RCX, ECX_DTES64 | ECX_DS_CPL | ECX_PDCM);
			add_bits(cpu, REG_RDX, EDX_DS);
		}
		break;
	case LEAF_PMU:
		guest_set_register(cpu, REG_RAX, model->pmu_eax);
		guest_set_register(cpu, REG_RBX, model->pmu_ebx);
		guest_set_register(cpu, REG_RDX, model->pmu_edx);
		break;
	case STATS_CPUID_LEAF:
		guest_set_edx_eax(cpu, subleaf < NR_STATS ? vcpus_total(subleaf) : 0);
		guest_set_register(cpu, REG_RBX, STATS_CPUID_LEAF);
		break;
	default:
		break;
	}
}
