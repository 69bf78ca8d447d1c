// SPDX-License-Identifier: GPL-2.0
/* threads [COUNT [BRANCHES]]: each thread takes a path of its own, however they are scheduled. */
#include <linux/sched.h>

#include "bare.h"

#define MAX_THREADS 1024
#define THREAD_FLAGS \
	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM)

static char stacks[MAX_THREADS][4096] __attribute__((aligned(16)));
static unsigned long branches;
static int finished[2];

static void work(unsigned long number)
{
	wander(branches / 2, number);
	sys(__NR_sched_yield, 0, 0, 0, 0);
	wander(branches / 2, ~number);
	sys(__NR_write, finished[1], (long)"", 1, 0);
	sys(__NR_exit, 0, 0, 0, 0);
}

static noinline long spawn(unsigned long number)
{
	long result = __NR_clone;

	/* The child starts on an empty stack, so it cannot come back to C in this frame. */
#ifdef __x86_64__
	__asm__ volatile("	syscall\n"
			 "	test %%rax, %%rax\n"
			 "	jnz 1f\n"
			 "	mov %%rbx, %%rdi\n"
			 "	call *%%rdx\n"
			 "1:"
			 : "+a"(result)
			 : "D"((long)THREAD_FLAGS), "S"(stacks + number + 1), "b"(number), "d"(work)
			 : "rcx", "r11", "cc", "memory");
#else
	__asm__ volatile("	int $0x80\n"
			 "	test %%eax, %%eax\n"
			 "	jnz 1f\n"
			 "	push %%esi\n"
			 "	call *%%edx\n"
			 "1:"
			 : "+a"(result)
			 : "b"((long)THREAD_FLAGS), "c"(stacks + number + 1), "S"(number), "d"(work)
			 : "cc", "memory");
#endif
	return result;
}

int run(int argc, char **argv)
{
	static const char complaint[] = "threads: cannot start that many; the limit is 1024\n";
	unsigned long count = number_argument(argc, argv, 1, 4);
	char byte;

	branches = number_argument(argc, argv, 2, 4000);
	sys(__NR_pipe, (long)finished, 0, 0, 0);
	for (unsigned long i = 0; i < count; i++) {
		if (i == MAX_THREADS || spawn(i) < 0) {
			sys(__NR_write, 2, (long)complaint, sizeof(complaint) - 1, 0);
			return 1;
		}
	}
	for (unsigned long i = 0; i < count; i++)
		sys(__NR_read, finished[0], (long)&byte, 1, 0);
	return 0;
}
