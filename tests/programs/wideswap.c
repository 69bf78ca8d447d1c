// SPDX-License-Identifier: GPL-2.0
/* Exits with the number of times that CMPXCHG8B or CMPXCHG16B changed a flag other than ZF. */
#include "bare.h"

#define ARITHMETIC_FLAGS 0x8d5
#define PARITY_FLAG	 0x4
#define ZERO_FLAG	 0x40

/*
 * The sum, 0x8ff, sets PF alone. Its second term is the bits of OF, SF, AF and CF, which is what
 * QEMU 7.2 takes for the flags when the block follows a POPF.
 */
#define FLAGS_AFTER(instruction, expected)                                                        \
	({                                                                                        \
		unsigned long low = (expected), high = 0, sum = 0x6e;                             \
                                                                                                  \
		__asm__ volatile("pushf; popf; add $0x891, %2; " instruction " %3; pushf; pop %2" \
				 : "+a"(low), "+d"(high), "+S"(sum), "+m"(zeros)                  \
				 : "b"(0), "c"(0)                                                 \
				 : "cc");                                                         \
		sum &ARITHMETIC_FLAGS;                                                            \
	})

#define MISTAKES(instruction)                                         \
	((FLAGS_AFTER(instruction, 0) != (PARITY_FLAG | ZERO_FLAG)) + \
	 (FLAGS_AFTER(instruction, 1) != PARITY_FLAG))

static unsigned long long zeros[2] __attribute__((aligned(16)));

int run(int argc __attribute__((unused)), char **argv __attribute__((unused)))
{
	int mistakes = MISTAKES("cmpxchg8b") + MISTAKES("lock cmpxchg8b");

#ifdef __x86_64__
	mistakes += MISTAKES("cmpxchg16b") + MISTAKES("lock cmpxchg16b");
#endif
	return mistakes;
}
