// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a guest of tests/modules/vmm.c five times, and calls after_exit() each time. The guest's
 * code is at the address of the host's never_called().
 */
#include <err.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

static volatile int forever = 1, exits;

__attribute__((noinline)) static void never_called(void)
{
	while (forever)
		;
}

__attribute__((noinline)) static void after_exit(void)
{
	exits++;
}

int main(void)
{
	int vcpu = ioctl(open("/sys/kernel/debug/vmm", O_RDONLY), 0);

	if (vcpu < 0 || mmap(NULL, 4096, PROT_READ, MAP_SHARED, vcpu, 0) == MAP_FAILED)
		err(1, "cannot make a vCPU");
	while (exits < 5) {
		ioctl(vcpu, 0, never_called);
		after_exit();
	}
	return 0;
}
