// SPDX-License-Identifier: GPL-2.0
/*
 * events [ROUNDS]: a loop with known counts, to sample. The default is 100,000 rounds.
 *
 * A round has 17 instructions, from the label "load_hot" to "round_branch". Among them
 * are 1 branch, 3 loads and 1 store. The rest of the program has under 200 instructions.
 *
 *   Label          Variable           On the virtual CPU
 *   load_hot       hot_variable       L1, 4 cycles
 *   load_warm      warm_array         L2, 12 cycles
 *   load_cold      cold_array         memory and a TLB miss, 230 cycles
 *   store_count    stored_variable    L1
 *
 * RCX counts the rounds down, RAX holds 0xda7a, and RBX and R8 to R15 hold 0xb0 and
 * 0x108 to 0x115. PEBS samples every (period + 1)th event; to see all of the loop, keep that
 * number prime to 17 and to 3.
 */
#include "bare.h"

/* An array's load alternates between two lines that are a cache's size apart. */
__asm__(".set L1_SIZE, 32 << 10\n"
	".set L3_SIZE, 8 << 20\n"
	".macro variable name, size\n"
	"	.globl \\name\n"
	"	.type \\name, @object\n"
	"	.size \\name, \\size\n"
	"\\name:	.skip \\size\n"
	"	.balign 4096\n"
	".endm\n"
	".bss\n"
	".balign 4096\n"
	"variable hot_variable, 8\n"
	"variable stored_variable, 8\n"
	"variable warm_array, (L1_SIZE + 8)\n"
	"variable cold_array, (L3_SIZE + 8)\n"
	".text");

static noinline void do_rounds(unsigned long rounds)
{
	__asm__ volatile("	movq $0xda7a, hot_variable\n"
			 "	mov $0xb0, %%ebx\n"
			 ".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
			 "	mov $0x100 + 0x\\n, %%r\\n\n"
			 ".endr\n"
			 "	xor %%esi, %%esi\n"
			 "	xor %%edi, %%edi\n"
			 "load_hot:	mov hot_variable, %%rax\n"
			 "load_warm:	mov warm_array(%%rsi), %%rdx\n"
			 "load_cold:	mov cold_array(%%rdi), %%rdx\n"
			 "store_count:	mov %%rcx, stored_variable\n"
			 "	xor $L1_SIZE, %%esi\n"
			 "	xor $L3_SIZE, %%edi\n"
			 "	.fill 9, 1, 0x90\n" /* NOP */
			 "	dec %%rcx\n"
			 "round_branch:	jnz load_hot"
			 : "+c"(rounds)
			 :
			 : "rax", "rbx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12",
			   "r13", "r14", "r15", "cc", "memory");
}

int run(int argc, char **argv)
{
	unsigned long rounds = number_argument(argc, argv, 1, 100000);

	if (rounds)
		do_rounds(rounds);
	return 0;
}
