// SPDX-License-Identifier: GPL-2.0
/*
 * What a tracer sees of KVM, for the virtual CPU, which has no VMX. An ioctl of debugfs's "vmm"
 * returns a descriptor that can be mapped as a vCPU's can. An ioctl of that one runs a guest at
 * the address in its argument.
 */
#include <linux/anon_inodes.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "core/base/compat.h"
#include "tools/vm/stats-leaf.h"

/* Stands for a struct kvm_pmu with no counter in use. */
static u8 guest_pmu[16384];
static struct perf_guest_switch_msr *(*get_msrs)(int *count, void *pmu);
static struct dentry *entry;

static noinline void restore_debugctl(u64 value)
{
	asm volatile("wrmsr" : : "c" (MSR_IA32_DEBUGCTLMSR), "a" ((u32)value), "d" (0) : "memory");
}

/* In a section of its own, as KVM's assembly is. */
static noinline __section(".text.entry") void enter_and_exit(u32 address, u64 debugctl)
{
	u32 leaf = RUN_GUEST_CPUID_LEAF;

	asm volatile("wrmsr" : : "c" (MSR_IA32_DEBUGCTLMSR), "a" (0), "d" (0) : "memory");
	asm volatile("cpuid" : "+a" (leaf), "+c" (address) : : "ebx", "edx", "memory");
	restore_debugctl(debugctl);
}

static long run_guest(struct file *file, unsigned int command, unsigned long address)
{
	u64 debugctl;
	int count;

	local_irq_disable();
	get_msrs(&count, guest_pmu);
	rdmsrq(MSR_IA32_DEBUGCTLMSR, debugctl);
	enter_and_exit(address, debugctl);
	local_irq_enable();
	return 0;
}

static int map_nothing(struct file *file, struct vm_area_struct *vma)
{
	return 0;
}

static const struct file_operations vcpu_fops = {
	.owner		= THIS_MODULE,
	.unlocked_ioctl	= run_guest,
	.mmap		= map_nothing,
};

static long create_vcpu(struct file *file, unsigned int command, unsigned long unused)
{
	return anon_inode_getfd("kvm-vcpu:0", &vcpu_fops, NULL, O_RDWR);
}

static const struct file_operations vmm_fops = {
	.owner		= THIS_MODULE,
	.unlocked_ioctl	= create_vcpu,
};

static int __init vmm_init(void)
{
	/* Newer kernels let only KVM link to it. */
	get_msrs = __symbol_get("perf_guest_get_msrs");
	if (!get_msrs)
		return -ENOENT;
	entry = debugfs_create_file("vmm", 0600, NULL, NULL, &vmm_fops);
	return PTR_ERR_OR_ZERO(entry);
}

static void __exit vmm_exit(void)
{
	debugfs_remove(entry);
}

module_init(vmm_init);
module_exit(vmm_exit);

MODULE_DESCRIPTION("Imitates KVM's entry to a guest");
MODULE_LICENSE("GPL");
