// SPDX-License-Identifier: GPL-2.0
/* Signals that are sent: their contexts, flags, order and stacks. */
#include "case.h"

#define STACK_SIZE (16 * PAGE)
#define AUTODISARM ((int)(1U << 31))

static volatile int handled, depth;
static char *alternate;

HANDLER(print_a_double)
{
	SHOW((uintptr_t)__builtin_frame_address(0) % 16);
	printf("  %.2f from %s\n", signal / 4.0, info->si_pid == getpid() ? "itself" : "another");
}

CASE(handler_that_prints)
{
	catch_signal(SIGUSR1, print_a_double, 0);
	raise(SIGUSR1);
}

static void count_plainly(int signal)
{
	handled += signal;
}

/* A 32-bit program gets a frame of an older kind. */
CASE(handler_with_no_information)
{
	change_mask(SIG_BLOCK, SIGRTMIN + 3);
	signal(SIGUSR1, count_plainly);
	raise(SIGUSR1);
	EXPECT(handled == SIGUSR1);
	SHOW(blocked_now());
}

LABEL spin_start[], spin_end[];

HANDLER(end_the_spin)
{
	if (SAVED(REG_AX) != 12345)
		return;
	EXPECT(SAVED(REG_IP) >= (greg_t)spin_start && SAVED(REG_IP) < (greg_t)spin_end);
	if (++handled == 20) {
		SAVED(REG_IP) = (greg_t)spin_end;
		SAVED(REG_AX) = 0;
	}
}

CASE(handler_that_ends_a_loop)
{
	long mark;

	catch_signal(SIGALRM, end_the_spin, 0);
	tick(300);
	__asm__ volatile("mov $12345, %0; spin_start: pause; jmp 1f; ud2;"
			 "1: test %0, %0; jnz spin_start; spin_end:"
			 : "=a"(mark)
			 :
			 : "memory");
	EXPECT(!mark && handled == 20);
}

HANDLER(spoil_registers)
{
	__asm__ volatile("pcmpeqd %%xmm0, %%xmm0; pcmpeqd %%xmm1, %%xmm1; fldpi"
			 :
			 :
			 : "xmm0", "xmm1");
	handled++;
}

static NOINLINE double converge(void)
{
	double sum = 0;

	for (int i = 1; i < 2000; i++)
		sum += (i % 3 ? 1.0 : -1.0) / i + (getppid() < 0);
	return sum;
}

CASE(storm_of_signals)
{
	volatile double calm = converge(), stormy;

	catch_signal(SIGALRM, spoil_registers, 0);
	tick(200);
	while (handled < 200) {
		stormy = converge();
		EXPECT(stormy == calm);
	}
}

HANDLER(look_at_the_vectors)
{
	uint32_t control;
	long flags;

	__asm__ volatile("stmxcsr %0; pushf; pop %1" : "=m"(control), "=r"(flags));
	SHOW(control);
	SHOW(flags & 0x400);
}

CASE(handler_starts_afresh)
{
	uint32_t rounding_down = 0x3f80, after;

	catch_signal(SIGTRAP, look_at_the_vectors, 0);
	__asm__ volatile("ldmxcsr %1; std; int3; cld; stmxcsr %0"
			 : "=m"(after)
			 : "m"(rounding_down));
	EXPECT(after == rounding_down);
}

HANDLER(tell)
{
	printf("  signal %d, code %d, value %d, under %#llx, back to %#llx\n", signal,
	       info->si_code, info->si_code == SI_QUEUE ? info->si_value.sival_int : 0,
	       (unsigned long long)blocked_now(),
	       (unsigned long long)bits_of(&((ucontext_t *)context)->uc_sigmask));
}

CASE(order_of_pending_signals)
{
	const int signals[] = { SIGRTMIN + 1, SIGUSR2, SIGRTMIN, SIGBUS, SIGHUP, SIGSEGV };

	change_mask(SIG_BLOCK, 0);
	for (size_t i = 0; i < 2 * COUNT(signals); i++) {
		int signal = signals[i % COUNT(signals)];

		catch_signal(signal, tell, 0);
		EXPECT(!sigqueue(getpid(), signal, (union sigval){ .sival_int = i }));
	}
	change_mask(SIG_UNBLOCK, 0);
}

HANDLER(block_more)
{
	sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGSEGV);
	sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGHUP);
	SHOW(blocked_now());
}

CASE(handler_that_changes_the_mask)
{
	struct sigaction action = { .sa_sigaction = block_more, .sa_flags = SA_SIGINFO };

	action.sa_mask = set_of(SIGILL);
	EXPECT(!sigaction(SIGUSR1, &action, NULL));
	raise(SIGUSR1);
	EXPECT(blocked_now() == (1 << (SIGSEGV - 1) | 1 << (SIGHUP - 1)));
}

HANDLER(nest)
{
	printf("  depth %d\n", ++depth);
	if (++handled < 3)
		raise(signal);
	depth--;
}

CASE(nesting)
{
	for (int i = 0; i < 4; i++) {
		handled = 0;
		catch_signal(i & 1 ? SIGUSR1 : SIGFPE, nest, i & 2 ? SA_NODEFER : 0);
		raise(i & 1 ? SIGUSR1 : SIGFPE);
		EXPECT(handled == 3);
	}
}

FATAL_CASE(handler_for_one_signal, SIGUSR1)
{
	struct sigaction old;

	for (int signal = SIGUSR1; signal <= SIGSEGV; signal++) {
		EXPECT(!sigaction(signal, NULL, &old) && old.sa_handler == SIG_DFL);
		catch_signal(signal, tell, SA_RESETHAND | SA_RESTART);
		EXPECT(!sigaction(signal, NULL, &old) && old.sa_sigaction == tell);
		SHOW((unsigned int)old.sa_flags);
		raise(signal);
		EXPECT(!sigaction(signal, NULL, &old) && old.sa_handler == SIG_DFL);
		SHOW((unsigned int)old.sa_flags);
	}
	raise(SIGUSR1);
}

CASE(bad_arguments)
{
	void *closed = map_pages(1, PROT_NONE);

	EXPECT(signal(SIGKILL, SIG_IGN) == SIG_ERR && errno == EINVAL);
	EXPECT(syscall(SYS_rt_sigaction, 65, NULL, NULL, 8) && errno == EINVAL);
	EXPECT(syscall(SYS_rt_sigaction, SIGHUP, NULL, NULL, 4) && errno == EINVAL);
	EXPECT(syscall(SYS_rt_sigaction, SIGHUP, closed, NULL, 8) && errno == EFAULT);
	EXPECT(syscall(SYS_rt_sigaction, SIGHUP, NULL, closed, 8) && errno == EFAULT);
	EXPECT(syscall(SYS_rt_sigprocmask, 9, &(uint64_t){ 0 }, NULL, 8) && errno == EINVAL);
	EXPECT(syscall(SYS_rt_sigprocmask, SIG_BLOCK, closed, NULL, 8) && errno == EFAULT);
	EXPECT(syscall(SYS_rt_sigsuspend, closed, 8) && errno == EFAULT);
	EXPECT(syscall(SYS_sigaltstack, closed, NULL) && errno == EFAULT);
	EXPECT(syscall(SYS_sigaltstack, &(stack_t){ .ss_size = 100 }, NULL) && errno == ENOMEM);
	EXPECT(syscall(SYS_sigaltstack, &(stack_t){ .ss_flags = 8 }, NULL) && errno == EINVAL);
	EXPECT(!syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){ -1 }, NULL, 8));
	SHOW(blocked_now());
}

HANDLER(look_at_the_stack)
{
	stack_t now, *saved = &((ucontext_t *)context)->uc_stack;

	EXPECT(!sigaltstack(NULL, &now));
	printf("  flags %#x, saved %#x and %zu bytes, frame at %td and %td\n", now.ss_flags,
	       saved->ss_flags, saved->ss_size, (char *)context - alternate,
	       (char *)((ucontext_t *)context)->uc_mcontext.fpregs - alternate);
	if (signal == SIGUSR1) {
		raise(SIGUSR2);
		SHOW(sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL) ? errno : 0);
	}
}

CASE(alternate_stacks)
{
	stack_t now;

	EXPECT(!sigaltstack(NULL, &now) && now.ss_flags == SS_DISABLE);
	alternate = map_pages(16, READ_WRITE);
	catch_signal(SIGUSR1, look_at_the_stack, SA_ONSTACK);
	catch_signal(SIGUSR2, look_at_the_stack, SA_ONSTACK);
	for (int i = 0; i < 2; i++) {
		use_alternate_stack(alternate, STACK_SIZE, i ? AUTODISARM : 0);
		raise(SIGUSR1);
		EXPECT(!sigaltstack(NULL, &now) && now.ss_sp == alternate);
		SHOW((unsigned int)now.ss_flags);
	}
}

THREAD(show_inheritance)
{
	stack_t now;

	EXPECT(!sigaltstack(NULL, &now));
	SHOW(now.ss_flags);
	SHOW(blocked_now());
	return NULL;
}

/* The next case runs it in a new program. */
CASE(signals_at_the_start)
{
	struct sigaction old;

	show_inheritance(NULL);
	for (int signal = 1; signal <= SIGSYS; signal++) {
		EXPECT(!sigaction(signal, NULL, &old));
		if (old.sa_handler != SIG_DFL)
			printf("  signal %d has the handler %p\n", signal, old.sa_handler);
	}
}

CASE(inheritance)
{
	use_alternate_stack(map_pages(16, READ_WRITE), STACK_SIZE, 0);
	change_mask(SIG_BLOCK, SIGSEGV);
	change_mask(SIG_BLOCK, SIGUSR1);
	signal(SIGBUS, SIG_IGN);
	signal(SIGUSR2, SIG_IGN);
	catch_signal(SIGILL, tell, 0);
	join(start_thread(show_inheritance, NULL));
	execl("/proc/self/exe", "behaviour", "signals_at_the_start", NULL);
	EXPECT(false);
}

THREAD(end_own_process)
{
	/* The first rounds get the code translated, so that the last one is quick. */
	for (volatile int round = 0; round < 3; round++) {
		kill(getpid(), (round == 2) * SIGTERM);
		syscall(round == 2 ? SYS_exit_group : SYS_getpid, 0);
	}
	return NULL;
}

FATAL_CASE(second_thread_ends_its_process, SIGTERM)
{
	pthread_t thread;

	EXPECT(!pthread_create(&thread, NULL, end_own_process, NULL));
	pthread_join(thread, NULL);
}
