// SPDX-License-Identifier: GPL-2.0
/* Instructions that are easily mistaken: for a branch, for none, or for one not taken. */
#include "bare.h"

static noinline void branch_to_next(int a, int b)
{
	__asm__ volatile("cmp %1, %0\n"
			 ".irp condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g\n"
			 "	j\\condition 1f\n"
			 "1:	.byte 0x0f, 0x84, 0, 0, 0, 0\n" /* JE, in its long form */
			 ".endr"
			 :
			 : "r"(a), "r"(b)
			 : "cc");
}

static noinline void loop_to_next(unsigned long count, int zero)
{
	__asm__ volatile(".irp instruction, loop, loope, loopne, jecxz\n"
			 "	mov %0, %%ecx\n"
			 "	test %1, %1\n"
			 "	\\instruction 1f\n"
			 "1:\n"
			 ".endr"
			 :
			 : "r"((int)count), "r"(zero)
			 : "ecx", "cc");
}

static noinline void loop_to_self(unsigned long count)
{
	__asm__ volatile("1:	loop 1b" : "+c"(count));
}

/* In 32-bit code INC and DEC have the bytes of REX prefixes. */
static noinline void prefixes(unsigned int count)
{
	__asm__ volatile("1:	inc %0\n"
			 "	dec %0\n"
			 "	dec %0\n"
			 "	.byte 0x3e\n" /* a hint */
			 "	jnz 1b\n"
			 "	call 2f\n"
			 "	jmp 3f\n"
			 "2:	rep ret\n"
			 "3:	jmp 4f\n"
			 "4:	pause"
			 : "+a"(count)
			 :
			 : "cc", "memory");
}

static noinline void repeat(void)
{
	static char buffer[40];
	unsigned long count = sizeof(buffer);
	char *place = buffer;

	__asm__ volatile("rep stosb" : "+D"(place), "+c"(count) : "a"(0) : "memory");
}

/* Each store faults in a fresh page, part of the way through the loop's body. */
static noinline void fault_in_loop(void)
{
	static volatile char pages[8][4096];

	for (unsigned int i = 0; i < 8; i++)
		pages[i][0]++;
}

static noinline void straddle_pages(void)
{
	__asm__ volatile("	jmp 1f\n"
			 "	.balign 4096\n"
			 "	.skip 4093\n"
			 "1:	nop\n"
			 "	.byte 0xe9, 1, 0, 0, 0\n" /* JMP over the next byte */
			 "	int3");
}

int run(int argc __attribute__((unused)), char **argv __attribute__((unused)))
{
	static const int values[] = { 0, 1, 3, -1, -__INT_MAX__ - 1 };
	const unsigned int count = sizeof(values) / sizeof(values[0]);

	for (unsigned int i = 0; i < count * count; i++)
		branch_to_next(values[i / count], values[i % count]);
	for (unsigned int i = 0; i < 6; i++)
		loop_to_next(i / 2, i % 2);
	loop_to_self(5);
	prefixes(5);
	repeat();
	fault_in_loop();
	straddle_pages();
	return 0;
}
