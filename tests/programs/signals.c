// SPDX-License-Identifier: GPL-2.0
/* signals [ROUNDS]: handles signals that it sends itself, traps, and a branch that faults. */
#include <asm/signal.h>

#include "bare.h"

#define PAGE_SIZE	4096
#define PROT_NONE	0
#define PROT_READ	1
#define STRING(text)	#text
#define EXPANDED(macro) STRING(macro)

struct kernel_sigaction {
	void (*handler)(int);
	unsigned long flags;
	void (*restorer)(void);
	unsigned long long mask;
};

static volatile unsigned long handled;

/* A page to itself, so that a call through it can be made to fault. */
static struct {
	void (*volatile function)(void);
} __attribute__((aligned(PAGE_SIZE))) guarded;

void restore(void);
__asm__(".text\nrestore: mov $" EXPANDED(__NR_rt_sigreturn) ", %eax\n" SYSCALL);

static void handle(int signal)
{
	if (signal == SIGSEGV)
		sys(__NR_mprotect, (long)&guarded, PAGE_SIZE, PROT_READ, 0);
	wander(20, signal);
	handled++;
}

/* Changes no register, as its caller is inline assembly. */
void callee(void);
__asm__(".text\ncallee: ret");

static void install_handler(int signal)
{
	/* A single-step trap that finds SIGTRAP blocked would remove its handler. */
	static const struct kernel_sigaction action = { handle,
							SA_SIGINFO | SA_RESTORER | SA_NODEFER,
							restore, 0 };

	sys(__NR_rt_sigaction, signal, (long)&action, 0, sizeof(action.mask));
}

int run(int argc, char **argv)
{
	unsigned long rounds = number_argument(argc, argv, 1, 20);
	long self = sys(__NR_getpid, 0, 0, 0, 0);

	install_handler(SIGUSR1);
	install_handler(SIGTRAP);
	install_handler(SIGSEGV);
	guarded.function = callee;

	for (unsigned long i = 0; i < rounds; i++) {
		sys(__NR_kill, self, SIGUSR1, 0, 0);
		sys(__NR_kill, self, SIGWINCH, 0, 0); /* ignored */
		__asm__ volatile("int3");
		sys(__NR_mprotect, (long)&guarded, PAGE_SIZE, PROT_NONE, 0);
		__asm__ volatile("call *%0" : : "m"(guarded.function) : "memory");
	}
	return handled != 3 * rounds;
}
