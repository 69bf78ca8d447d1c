// SPDX-License-Identifier: GPL-2.0
/* Reads the CPUID leaves and MSRs from which core/generation.c works out what the CPU can do. */
#include "core/base/abilities.h"
#include "core/base/compat.h"

struct dstrace_abilities dstrace_abilities __read_mostly;

static void read_cpu_id(struct dstrace_cpu_id *id)
{
	u32 ebx;

	id->intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
	id->kernel_is_32_bit = IS_ENABLED(CONFIG_X86_32);
	id->apic_is_off = !boot_cpu_has(X86_FEATURE_APIC);
	cpuid(1, &id->leaf_1_eax, &ebx, &id->leaf_1_ecx, &id->leaf_1_edx);
	id->leaf_7_ebx = boot_cpu_data.cpuid_level >= 7 ? cpuid_ebx(7) : 0;
	id->leaf_a_eax = boot_cpu_data.cpuid_level >= 0xa ? cpuid_eax(0xa) : 0;
	if (!id->intel || rdmsrq_safe(MSR_IA32_MISC_ENABLE, &id->misc_enable))
		id->misc_enable = 0;
	if (!boot_cpu_has(X86_FEATURE_PDCM) ||
	    rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &id->perf_capabilities))
		id->perf_capabilities = 0;
}

void __init dstrace_abilities_init(void)
{
	struct dstrace_cpu_id id;

	read_cpu_id(&id);
	dstrace_identify(&id, &dstrace_abilities);
}
