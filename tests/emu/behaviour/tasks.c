// SPDX-License-Identifier: GPL-2.0
/* Threads and processes, and the ways of switching between stacks. */
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <spawn.h>

#include "case.h"

#define STACK_SIZE (16 * PAGE)
#define FUTEX_WAIT 0

static volatile int shared;
static __thread int own = 5;
static sem_t ready;

static void clean_up(void *count)
{
	++*(int *)count;
}

THREAD(wait_to_be_cancelled)
{
	pthread_cleanup_push(clean_up, argument);
	sem_post(&ready);
	pause();
	pthread_cleanup_pop(0);
	return NULL;
}

THREAD(spin_to_be_cancelled)
{
	pthread_cleanup_push(clean_up, argument);
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	for (shared = 1; shared;)
		__builtin_ia32_pause();
	pthread_cleanup_pop(0);
	return NULL;
}

CASE(cancelling)
{
	int cleaned = 0;
	pthread_t thread = start_thread(wait_to_be_cancelled, &cleaned);

	sem_wait(&ready);
	EXPECT(!pthread_cancel(thread) && join(thread) == PTHREAD_CANCELED);
	thread = start_thread(spin_to_be_cancelled, &cleaned);
	while (!shared)
		sched_yield();
	EXPECT(!pthread_cancel(thread) && join(thread) == PTHREAD_CANCELED);
	EXPECT(cleaned == 2);
}

HANDLER(mark_own)
{
	own = signal;
}

THREAD(wait_for_a_signal)
{
	sigset_t others = set_of(SIGHUP);

	EXPECT(own == 5);
	while (own == 5)
		sigsuspend(&others);
	return NULL;
}

CASE(signal_for_one_thread)
{
	pthread_t first, second;

	catch_signal(SIGUSR1, mark_own, 0);
	change_mask(SIG_BLOCK, SIGUSR1);
	first = start_thread(wait_for_a_signal, NULL);
	second = start_thread(wait_for_a_signal, NULL);
	/* The C library tells each thread by a signal. */
	EXPECT(!setgid(getgid()));
	pthread_kill(second, SIGUSR1);
	join(second);
	kill(getpid(), SIGUSR1);
	join(first);
	EXPECT(own == 5);
}

CASE(clone3_with_no_handlers)
{
	enum {
		PIDFD = 0x1000,
		SYS_CLONE3 = 435
	};
	int pidfd = -1;
	/* The flags, where the descriptor goes, two more such places, and the signal at the end */
	uint64_t arguments[8] = { 1ULL << 32 | PIDFD, (uintptr_t)&pidfd, 0, 0, SIGCHLD };
	pid_t child;

	catch_signal(SIGUSR1, mark_own, 0);
	SHOW(syscall(SYS_CLONE3, arguments, 8) < 0 ? errno : 0);
	child = syscall(SYS_CLONE3, arguments, sizeof(arguments));
	if (!child)
		_exit(kill(getpid(), SIGUSR1));
	EXPECT(child < 0 ? errno == ENOSYS : status_of(child) == SIGUSR1 && pidfd >= 0);
	SHOW(pidfd);
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
CASE(vfork_shares_memory_but_no_handlers)
{
	pid_t child;

	catch_signal(SIGUSR1, mark_own, 0);
	child = vfork();
	if (!child) {
		shared = 7;
		signal(SIGUSR1, SIG_DFL);
		change_mask(SIG_BLOCK, SIGSEGV);
		_exit(3);
	}
	EXPECT(shared == 7 && status_of(child) == 3 << 8 && !blocked_now());
	raise(SIGUSR1);
	EXPECT(own == SIGUSR1);

	child = vfork();
	if (!child)
		__builtin_trap();
	EXPECT(WTERMSIG(status_of(child)) == SIGILL);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

CASE(spawning)
{
	char *words[] = { "echo", "  spawned", NULL };
	pid_t child;

	EXPECT(posix_spawn(&child, "/nowhere", NULL, NULL, words, environ) == ENOENT);
	EXPECT(!posix_spawnp(&child, "echo", NULL, NULL, words, environ) && !status_of(child));
}

static int add_one(void *unused)
{
	(void)unused;
	return ++shared;
}

CASE(raw_clones)
{
	const int thread = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_CHILD_CLEARTID;
	char *top = (char *)map_pages(16, READ_WRITE) + STACK_SIZE;
	volatile pid_t running = 1;

	EXPECT(status_of(clone(add_one, top, 0, NULL)) == 1 << 8 && shared == 0);
	EXPECT(status_of(clone(add_one, top, CLONE_VM, NULL)) == 1 << 8 && shared == 1);
	EXPECT(status_of(clone(add_one, top, CLONE_VM | CLONE_SIGHAND, NULL)) == 2 << 8);
	EXPECT(clone(add_one, top, CLONE_SIGHAND, NULL) < 0 && errno == EINVAL);
	/* musl refuses these flags. */
	if (clone(add_one, top, thread, NULL, NULL, NULL, &running) < 0)
		return;
	while (running)
		syscall(SYS_futex, &running, FUTEX_WAIT, 1, NULL);
	EXPECT(shared == 3);
}

THREAD(fork_often)
{
	char text[64];

	for (int i = 0; i < 8; i++) {
		pid_t child = fork();

		if (!child)
			_exit(snprintf(text, sizeof(text), "%5.1e", i + 0.5));
		munmap(map_pages(1, ALL_ACCESS), PAGE);
		EXPECT(status_of(child) == 7 << 8);
	}
	return NULL;
}

CASE(forks_in_threads)
{
	pthread_t threads[3];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(fork_often, NULL);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

THREAD(die_with_the_lock)
{
	EXPECT(!pthread_mutex_lock(argument));
	return NULL;
}

CASE(robust_locks)
{
	pthread_mutex_t *lock = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_t robust;

	pthread_mutexattr_init(&robust);
	pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
	pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
	EXPECT(!pthread_mutex_init(lock, &robust));
	join(start_thread(die_with_the_lock, lock));
	EXPECT(pthread_mutex_trylock(lock) == EOWNERDEAD);
	EXPECT(!pthread_mutex_consistent(lock) && !pthread_mutex_unlock(lock));
	if (!fork()) {
		die_with_the_lock(lock);
		raise(SIGKILL);
	}
	wait(NULL);
	EXPECT(pthread_mutex_trylock(lock) == EOWNERDEAD);
}

/* After a fork, neither musl nor glibc 2.43 can join the first thread. musl needs its own word. */
#ifdef __GLIBC__
THREAD(outlive_the_first)
{
	while (*(volatile int *)argument)
		syscall(SYS_futex, argument, FUTEX_WAIT, 1, NULL);
	puts("  the last thread");
	return NULL;
}

CASE(first_thread_ends_first)
{
	static int lives = 1;

	syscall(SYS_set_tid_address, &lives);
	start_thread(outlive_the_first, &lives);
	pthread_exit(NULL);
}
#endif

THREAD(become_echo)
{
	execlp("echo", "echo", "  a thread's program", NULL);
	abort();
}

CASE(exec_in_a_thread)
{
	start_thread(become_echo, NULL);
	while (!shared)
		sched_yield();
}

static jmp_buf top_level;

/* NOLINTNEXTLINE(misc-no-recursion) */
static NOINLINE void descend(int levels)
{
	if (!levels && !shared)
		longjmp(top_level, 1);
	if (levels)
		descend(levels - 1);
	shared++;
}

CASE(long_jumps)
{
	for (volatile int levels = 0; levels < 100; levels++) {
		if (!setjmp(top_level))
			descend(levels);
	}
	EXPECT(!shared);
}

#ifdef __GLIBC__
static ucontext_t contexts[2];

HANDLER(yield)
{
	swapcontext(&contexts[1], &contexts[0]);
}

static void count_and_yield(void)
{
	while (++shared < 50) {
		if (shared % 2)
			raise(SIGUSR1);
		else
			yield(0, NULL, NULL);
	}
}

CASE(coroutines)
{
	catch_signal(SIGUSR1, yield, 0);
	getcontext(&contexts[1]);
	contexts[1].uc_stack =
		(stack_t){ .ss_sp = map_pages(16, READ_WRITE), .ss_size = STACK_SIZE };
	contexts[1].uc_link = &contexts[0];
	makecontext(&contexts[1], count_and_yield, 0);
	for (int i = 1; i <= 50; i++)
		EXPECT(!swapcontext(&contexts[0], &contexts[1]) && shared == i && !blocked_now());
}
#endif
