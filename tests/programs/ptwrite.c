// SPDX-License-Identifier: GPL-2.0
/* Executes PTWRITE with each form of operand. The payloads are 1 to 6, then 0x700000008. */
#include "bare.h"

int run(int argc __attribute__((unused)), char **argv __attribute__((unused)))
{
	static volatile unsigned long values[] = { 0, 3, 4, 5, 6 };

	values[0] = 0; /* brings the page in */
	__asm__ volatile("	mov $0x900000001, %%rax\n"
			 "	ptwrite %%eax\n"
			 "	mov $2, %%r9d\n"
			 "	ptwrite %%r9\n"
			 "	ptwriteq 8(%0)\n"
			 "	ptwriteq (%0, %%r9, 8)\n"
			 "	ptwritel %c1 + 24(%%rip)\n"
			 "	ptwriteq %c1 + 32\n"
			 "	mov $0x700000008, %%rax\n"
			 "	ptwrite %%rax"
			 :
			 : "b"(values), "i"(values)
			 : "rax", "r9", "memory");
	return 0;
}
