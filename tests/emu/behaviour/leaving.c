// SPDX-License-Identifier: GPL-2.0
/* What cannot be translated. The process then runs natively, with all its threads and handlers. */
#include <sched.h>
#include <sys/auxv.h>

#include "case.h"

static volatile int handled, spinning, traps;
static int ends[2];

HANDLER(count)
{
	handled++;
}

THREAD(spin)
{
	for (spinning = 1; spinning;)
		__builtin_ia32_pause();
	return NULL;
}

THREAD(read_a_byte)
{
	EXPECT(read(ends[0], &(char){ 0 }, 1) == 1);
	return NULL;
}

static void among_threads(void (*leave)(void))
{
	char *alternate = map_pages(16, READ_WRITE);
	pthread_t spinner, reader;
	stack_t stack;

	EXPECT(!pipe(ends));
	use_alternate_stack(alternate, 16 * PAGE, 0);
	catch_signal(SIGUSR1, count, SA_ONSTACK);
	change_mask(SIG_BLOCK, SIGBUS);
	reader = start_thread(read_a_byte, NULL);
	spinner = start_thread(spin, NULL);
	while (!spinning)
		sched_yield();

	leave();

	spinning = 0;
	EXPECT(write(ends[1], "x", 1) == 1);
	join(spinner);
	join(reader);
	raise(SIGUSR1);
	EXPECT(handled == 1 && blocked_now() == 1 << (SIGBUS - 1));
	EXPECT(!sigaltstack(NULL, &stack) && stack.ss_sp == alternate);
	EXPECT(signal(SIGSEGV, SIG_DFL) == SIG_DFL);
}

static void use_the_segment(void)
{
	static const int word = 77;
	int read;

#ifdef __x86_64__
	enum {
		SET_GS = 0x1001
	};

	EXPECT(!syscall(SYS_arch_prctl, SET_GS, &word));
	__asm__ volatile("mov %%gs:0, %0" : "=r"(read));
#else
	__asm__ volatile("push %%ds; pop %%fs; mov %%fs:(%1), %0" : "=r"(read) : "r"(&word));
#endif
	EXPECT(read == word);
}

CASE(segment)
{
	among_threads(use_the_segment);
}

LABEL first_step[];

HANDLER(count_steps)
{
	printf("  a trap at %ld\n", (long)(SAVED(REG_IP) - (greg_t)first_step));
	if (++traps == 4)
		SAVED(REG_EFL) &= ~0x100;
}

static NOINLINE void step_itself(void)
{
	long flags;

	catch_signal(SIGTRAP, count_steps, 0);
	__asm__ volatile("pushf; pop %0; or $0x100, %0; push %0; popf;"
			 "first_step: nop; jmp 1f; ud2; 1: nop; nop; nop"
			 : "=r"(flags));
	EXPECT(traps == 4);
}

CASE(trap_flag)
{
	among_threads(step_itself);
}

static void jump_far(void)
{
	long scratch;

#ifdef __x86_64__
	__asm__ volatile("mov %%cs, %0; push %0; lea 1f(%%rip), %0; push %0; lretq; 1:"
			 : "=r"(scratch));
#else
	__asm__ volatile("push %%cs; call 2f; jmp 1f; 2: lret; 1:" : "=r"(scratch));
#endif
}

CASE(far_branch)
{
	among_threads(jump_far);
}
