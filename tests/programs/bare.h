/* SPDX-License-Identifier: GPL-2.0 */
/* The whole run-time of a bare program, for x86-64 and i386. The program defines run(). */
#ifndef BARE_H
#define BARE_H

#include <asm/unistd.h>

#define noinline __attribute__((noinline))

/* Returns the exit status. The environment and the auxiliary vector follow argv. */
int run(int argc, char **argv);

#ifdef __x86_64__
#define SYSCALL "syscall"

__asm__(".text\n"
	".globl _start\n"
	".type _start, @function\n"
	"_start:\n"
	"	mov (%rsp), %edi\n"
	"	lea 8(%rsp), %rsi\n"
	"	call run\n"
	"	mov %eax, %edi\n"
	"	mov $60, %eax\n" /* exit, which leaves other threads to finish */
	"	syscall\n"
	".size _start, . - _start\n");

static inline long sys(long number, long a, long b, long c, long d)
{
	register long r10 __asm__("r10") = d;

	__asm__ volatile(SYSCALL
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10)
			 : "rcx", "r11", "memory");
	return number;
}
#else
#define SYSCALL "int $0x80"

__asm__(".text\n"
	".globl _start\n"
	".type _start, @function\n"
	"_start:\n"
	"	lea 4(%esp), %eax\n"
	"	sub $8, %esp\n"
	"	push %eax\n"
	"	push -4(%eax)\n"
	"	call run\n"
	"	mov %eax, %ebx\n"
	"	mov $1, %eax\n"
	"	int $0x80\n"
	".size _start, . - _start\n");

static inline long sys(long number, long a, long b, long c, long d)
{
	__asm__ volatile(SYSCALL : "+a"(number) : "b"(a), "c"(b), "d"(c), "S"(d) : "memory");
	return number;
}
#endif

/* The decimal number in argv[index], or @otherwise if there are too few arguments. */
static inline unsigned long number_argument(int argc, char **argv, int index,
					    unsigned long otherwise)
{
	static const char complaint[] = "the arguments must be decimal numbers\n";
	unsigned long value = 0;

	if (index >= argc)
		return otherwise;
	for (const char *digit = argv[index]; *digit; digit++) {
		if (*digit < '0' || *digit > '9') {
			sys(__NR_write, 2, (long)complaint, sizeof(complaint) - 1, 0);
			sys(__NR_exit, 2, 0, 0, 0);
		}
		value = value * 10 + (*digit - '0');
	}
	return value;
}

/* Takes about @branches branches, in an order that never repeats, so that a lost run shows. */
static noinline __attribute__((unused)) void wander(unsigned long branches, unsigned int seed)
{
	/* A round takes the loop's branch and, on average, one of these two. */
	for (unsigned long round = branches / 2; round; round--) {
		seed = seed * 1664525 + 1013904223;
		__asm__ volatile("	bt $31, %0\n"
				 "	jc 1f\n"
				 "	nop\n"
				 "1:	bt $27, %0\n"
				 "	jc 2f\n"
				 "	nop\n"
				 "2:"
				 :
				 : "r"(seed)
				 : "cc");
	}
}

#endif
