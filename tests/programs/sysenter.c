// SPDX-License-Identifier: GPL-2.0
/*
 * Makes system calls through the 32-bit vDSO, which uses SYSENTER on Intel CPUs.
 * The vDSO is the kernel's, so compare only within one boot, under "setarch -R".
 */
#include <elf.h>

#include "bare.h"

static unsigned long auxiliary_value(char **environment, unsigned long type)
{
	unsigned long *entry;

	while (*environment)
		environment++;
	for (entry = (unsigned long *)(environment + 1); entry[0] != AT_NULL; entry += 2)
		if (entry[0] == type)
			return entry[1];
	return 0;
}

int run(int argc, char **argv)
{
	unsigned long gate = auxiliary_value(argv + argc + 1, AT_SYSINFO);

	for (int i = 0; i < 10; i++) {
		long number = __NR_getpid;

		__asm__ volatile("call *%1" : "+a"(number) : "r"(gate) : "cc", "memory");
		wander(10, i);
	}
	return 0;
}
