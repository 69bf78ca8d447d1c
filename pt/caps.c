// SPDX-License-Identifier: GPL-2.0
/* What Processor Trace can do on every CPU here, for the backend, the device and sysfs. */
#include <linux/device.h>
#include <linux/smp.h>
#include <asm/special_insns.h>

#include "core/base/compat.h"
#include "pt/caps.h"
#include "pt/settings.h"

#define LEAF_PT			0x14
#define LEAF_TSC		0x15
#define VMX_MISC_PT_ALLOWED	BIT_ULL(14)

struct dstrace_pt_caps pt_caps __read_mostly;
static bool allowed_under_vmx __read_mostly;

static void read_caps_here(void *argument)
{
	u32 *words = ((struct dstrace_pt_caps *)argument)->words;
	u32 ecx, edx;

	cpuid_count(LEAF_PT, 0, &words[0], &words[1], &words[2], &edx);
	if (words[0])
		cpuid_count(LEAF_PT, 1, &words[3], &words[4], &ecx, &edx);
}

/* Also called at each claim, since a core with fewer abilities may have come online. */
void pt_read_caps(void)
{
	u64 vmx_misc;
	int cpu;

	for_each_online_cpu(cpu) {
		struct dstrace_pt_caps caps = {};

		if (smp_call_function_single(cpu, read_caps_here, &caps, 1))
			continue;
		if (pt_caps.words[2])
			pt_caps_intersect(&caps, &pt_caps);
		pt_caps = caps;
	}
	allowed_under_vmx = !boot_cpu_has(X86_FEATURE_VMX) ||
			    (!rdmsrq_safe(MSR_IA32_VMX_MISC, &vmx_misc) &&
			     (vmx_misc & VMX_MISC_PT_ALLOWED));
}

/* On Broadwell VMXON clears TraceEn, tells only perf, and makes the MSR fault. */
bool pt_is_off_under_vmx(void)
{
	return !allowed_under_vmx && (__read_cr4() & X86_CR4_VMXE);
}

void pt_get_info(struct dstrace_ioc_info *info)
{
	u32 ecx, edx;
	u64 platform;

	preempt_disable();
	info->flags |= pt_is_off_under_vmx() ? DSTRACE_INFO_OBSTRUCTED : 0;
	preempt_enable();
	info->pt_caps = pt_caps;
	if (boot_cpu_data.cpuid_level >= LEAF_TSC)
		cpuid(LEAF_TSC, &info->tsc_denominator, &info->tsc_numerator, &ecx, &edx);
	if (!rdmsrq_safe(MSR_PLATFORM_INFO, &platform))
		info->nonturbo_ratio = platform >> 8 & 0xff;
}

static ssize_t show_cap(struct device *device, struct device_attribute *attribute, char *text)
{
	struct dev_ext_attribute *cap = container_of(attribute, struct dev_ext_attribute, attr);

	return sysfs_emit(text, "%x\n", dstrace_pt_cap(&pt_caps, (uintptr_t)cap->var));
}

static struct dev_ext_attribute cap_files[DSTRACE_NR_PT_CAPS];
static struct attribute *cap_attributes[DSTRACE_NR_PT_CAPS + 1];

static const struct attribute_group caps_group = { .name = "caps", .attrs = cap_attributes };

/* Builds the sysfs folder "caps". Called once. */
const struct attribute_group *pt_caps_group(void)
{
	uintptr_t cap;

	for (cap = 0; cap < DSTRACE_NR_PT_CAPS; cap++) {
		struct device_attribute *file = &cap_files[cap].attr;

		sysfs_attr_init(&file->attr);
		file->attr.name = dstrace_pt_cap_field(cap).name;
		file->attr.mode = 0444;
		file->show = show_cap;
		cap_files[cap].var = (void *)cap;
		cap_attributes[cap] = &file->attr;
	}
	return &caps_group;
}
