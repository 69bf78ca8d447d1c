// SPDX-License-Identifier: GPL-2.0
/* Cases whose recording or core file is looked at, each by a test of its own. */
#include <sched.h>

#include "case.h"

#define THREADS 1000

static pthread_barrier_t all_there;

THREAD(meet_the_others)
{
	pthread_barrier_wait(&all_there);
	return argument;
}

CASE(thousand_threads)
{
	static pthread_t threads[THREADS];
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 16 * PAGE);
	pthread_barrier_init(&all_there, NULL, THREADS);
	for (long i = 0; i < THREADS; i++)
		EXPECT(!pthread_create(&threads[i], &small, meet_the_others, (void *)i));
	for (long i = 0; i < THREADS; i++)
		EXPECT(join(threads[i]) == (void *)i);
}

#define BLOCKS 1000000

THREAD(run_the_blocks)
{
	EXPECT(((int (*)(void))argument)() == BLOCKS);
	return NULL;
}

/* More than the code cache holds, while a second thread is in it and the first in the kernel. */
CASE(million_blocks)
{
	/* XOR %EAX, %EAX; in each block INC %EAX and a JNZ over an INT3; RET */
	static const unsigned char first[] = { 0x31, 0xc0 },
				   block[] = { 0xff, 0xc0, 0x75, 1, 0xcc };
	size_t pages = BLOCKS * sizeof(block) / PAGE + 1;
	char *code = map_pages(pages, READ_WRITE), *end = mempcpy(code, first, sizeof(first));
	pthread_t threads[2];

	for (int i = 0; i < BLOCKS; i++)
		end = mempcpy(end, block, sizeof(block));
	*end = (char)0xc3;
	EXPECT(!mprotect(code, pages * PAGE, READ_EXECUTE));
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(run_the_blocks, code);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

static NOINLINE void count_for_ever(volatile long *rounds)
{
	__asm__ volatile("1: pause; incl %0; jnz 1b" : "+m"(*rounds));
}

/* It prints the number of rounds on standard error. */
CASE(killed_in_a_loop)
{
	volatile long *rounds = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = fork();

	if (!child)
		count_for_ever(rounds);
	while (*rounds < 10000)
		sched_yield();
	kill(child, SIGKILL);
	EXPECT(status_of(child) == SIGKILL);
	fprintf(stderr, "%ld rounds\n", *rounds);
}

static volatile int arrived[2], *volatile nowhere;

static NOINLINE void spin_in_the_program(void)
{
	while (!nowhere)
		arrived[0] = 1;
}

static NOINLINE void wait_in_the_kernel(void)
{
	long number = SYS_pause;

#ifdef __x86_64__
	__asm__ volatile("movl $1, %1; syscall" : "+a"(number), "=m"(arrived[1]) : : "rcx", "r11");
#else
	__asm__ volatile("movl $1, %1; int $0x80" : "+a"(number), "=m"(arrived[1]));
#endif
}

THREAD(stay)
{
	((void (*)(void))argument)();
	abort();
}

static NOINLINE void crash_among_threads(void)
{
	start_thread(stay, spin_in_the_program);
	start_thread(stay, wait_in_the_kernel);
	while (!arrived[0] || !arrived[1])
		sched_yield();
	*nowhere = 1;
}

FATAL_CASE(core_of_threads, SIGSEGV)
{
	crash_among_threads();
	abort();
}

FATAL_CASE(core_after_a_signal, SIGQUIT)
{
	signal(SIGQUIT, SIG_DFL);
	start_thread(stay, spin_in_the_program);
	while (!arrived[0])
		sched_yield();
	raise(SIGQUIT);
}

static int go[2], gone[2];

HANDLER(print_signal)
{
	printf("  %s, %.3f\n", strsignal(signal), signal / 7.0);
}

/* Its own table of descriptors closes the pipe @gone only once the thread has ended. */
THREAD(work_in_turn)
{
	char byte;

	EXPECT(read(go[0], &byte, 1) == 1 && !unshare(CLONE_FILES) && write(gone[1], "", 1) == 1);
	EXPECT(read(go[0], &byte, 1) == 1);
	raise(SIGUSR1);
	return NULL;
}

/* No branch depends on scheduling, not even in the C library. */
CASE(threads_that_take_turns)
{
	catch_signal(SIGUSR1, print_signal, 0);
	for (int i = 0; i < 2; i++) {
		pthread_t thread;
		char byte;

		EXPECT(!pipe(go) && !pipe(gone));
		thread = start_thread(work_in_turn, NULL);
		EXPECT(write(go[1], "", 1) == 1 && read(gone[0], &byte, 1) == 1 && !close(gone[1]));
		EXPECT(write(go[1], "", 1) == 1 && !read(gone[0], &byte, 1));
		join(thread);
		raise(SIGUSR1);
	}
}
