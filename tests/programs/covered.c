// SPDX-License-Identifier: GPL-2.0
/* Built at -O0 twice, with and without gcov's counters. With an argument, a timer fires. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static volatile int sink;
static volatile int ticks;

static void never_called(int n)
{
	if (n > 3)
		sink = n;
}

static int factorial(int n) /* NOLINT(misc-no-recursion) */
{
	if (n < 2)
		return 1;
	return n * factorial(n - 1);
}

static void classify(int n)
{
	switch (n % 7) {
	case 0:
		sink = 10;
		break;
	case 1:
		sink = 11;
		/* fallthrough */
	case 2:
		sink += 12;
		break;
	case 3:
		sink = 13;
		break;
	case 4:
		sink = 14;
		break;
	default:
		sink = 15;
	}
	if (n % 3 == 0 && n % 5 == 0)
		sink = 0;
	if (n < 0)
		never_called(n);
}

static void *work(void *rounds)
{
	for (long i = 0; i < (long)rounds; i++)
		classify(i);
	return NULL;
}

static int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

static void on_signal(int number)
{
	sink = number;
}

/* The handler runs in the middle of straight code. */
static void signal_self(void)
{
	long pid = getpid(), result;

	asm volatile("syscall"
		     : "=a"(result)
		     : "0"((long)SYS_tkill), "D"(pid), "S"((long)SIGUSR1)
		     : "rcx", "r11", "memory");
	sink = result;
}

static void on_tick(int number)
{
	ticks += number == SIGALRM;
}

int main(int argc, char **argv)
{
	struct itimerval timer = { { 0, 2000 }, { 0, argc - 1 } };
	int numbers[] = { 5, 3, 9, 1, 7 };
	pthread_t threads[3];

	(void)argv;
	(void)signal(SIGALRM, on_tick);
	(void)signal(SIGUSR1, on_signal);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, work, (void *)(100 * (i + 1)));
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	work((void *)5000);
	for (int i = 0; i < 4; i++)
		signal_self();
	qsort(numbers, 5, sizeof(*numbers), compare);
	sink = factorial(numbers[2]);
	return 0;
}
