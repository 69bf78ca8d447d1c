// SPDX-License-Identifier: GPL-2.0
/*
 * As hypervisor.c, with the real KVM: runs a guest's user mode 1,000 times, and calls after_exit()
 * each time. The guest's code is at the address of the host's never_called().
 */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define PAGE   4096UL
#define EXITS  1000
#define IOPL_3 0x3002

static volatile int forever = 1, exits;
static unsigned char memory[2 * PAGE] __attribute__((aligned(PAGE)));

__attribute__((noinline)) static void never_called(void)
{
	while (forever)
		;
}

__attribute__((noinline)) static void after_exit(void)
{
	exits++;
}

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void enter_user_mode(int vcpu, uintptr_t address)
{
	struct kvm_segment flat = {
		.limit = ~0U,
		.selector = 0x13,
		.type = 3,
		.present = 1,
		.dpl = 3,
		.db = 1,
		.s = 1,
		.g = 1,
	};
	struct kvm_sregs state;

	must(ioctl(vcpu, KVM_GET_SREGS, &state), "KVM_GET_SREGS");
	state.cs = state.ds = state.es = state.fs = state.gs = state.ss = flat;
	state.cs.selector = 0xb;
	state.cs.type = 11;
	state.cr0 |= 1;
	must(ioctl(vcpu, KVM_SET_SREGS, &state), "KVM_SET_SREGS");
	must(ioctl(vcpu, KVM_SET_REGS, &(struct kvm_regs){ .rip = address, .rflags = IOPL_3 }),
	     "KVM_SET_REGS");
}

int main(void)
{
	/* 0: mov $100, %ecx; 1: loop 1b; out %al, $0x80; jmp 0b */
	static const unsigned char code[] = {
		0xb9, 100, 0, 0, 0, 0xe2, 0xfe, 0xe6, 0x80, 0xeb, 0xf5
	};
	uintptr_t address = (uintptr_t)never_called;
	struct kvm_userspace_memory_region region = {
		.guest_phys_addr = address - address % PAGE,
		.memory_size = sizeof(memory),
		.userspace_addr = (uintptr_t)memory,
	};
	int kvm = must(open("/dev/kvm", O_RDWR), "/dev/kvm");
	int machine = must(ioctl(kvm, KVM_CREATE_VM, 0), "KVM_CREATE_VM"), vcpu;
	const struct kvm_run *run;

	memcpy(memory + address % PAGE, code, sizeof(code));
	must(ioctl(machine, KVM_SET_TSS_ADDR, 0xfffbd000), "KVM_SET_TSS_ADDR");
	must(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region), "KVM_SET_USER_MEMORY_REGION");
	vcpu = must(ioctl(machine, KVM_CREATE_VCPU, 0), "KVM_CREATE_VCPU");
	run = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, vcpu, 0);
	must(run == MAP_FAILED ? -1 : 0, "mmap");
	enter_user_mode(vcpu, address);

	while (exits < EXITS) {
		if (ioctl(vcpu, KVM_RUN, 0) && run->exit_reason == KVM_EXIT_INTR)
			continue;
		if (run->exit_reason != KVM_EXIT_IO)
			errx(1, "the guest has stopped for reason %u", run->exit_reason);
		after_exit();
	}
	return 0;
}
