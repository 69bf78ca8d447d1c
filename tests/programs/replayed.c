// SPDX-License-Identifier: GPL-2.0
/* A program to step through: its first argument chooses what it does before it crashes. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int counter;
static int *volatile nowhere;
static jmp_buf landing;
static pthread_barrier_t ready;

/* NOLINTNEXTLINE(misc-no-recursion) */
static int factorial(int n)
{
	if (n < 2)
		return 1;
	return n * factorial(n - 1); /* recursion */
}

static int compare(const void *a, const void *b)
{
	counter++;
	return *(const int *)a - *(const int *)b;
}

static void handler(int signal)
{
	counter += signal;
}

static void give_up(void)
{
	longjmp(landing, 1);
}

static void tour(void)
{
	int numbers[] = { 3, 1, 2 };

	for (int i = 0; i < 2; i++)
		counter += factorial(i + 2);
	qsort(numbers, 3, sizeof(*numbers), compare);
	counter += numbers[0]; /* sorted */
}

static void surprises(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1); /* raise */
	if (!setjmp(landing))
		give_up();
	counter++; /* landed */
}

static void work(long rounds)
{
	for (long i = 0; i < rounds; i++)
		counter += factorial(3);
}

static void *worker(void *rounds)
{
	work((intptr_t)rounds);
	pthread_barrier_wait(&ready); /* ready */
	pause();
	return NULL;
}

static void start_worker(void)
{
	pthread_t thread;

	pthread_barrier_init(&ready, NULL, 2);
	pthread_create(&thread, NULL, worker, (void *)2);
	pthread_barrier_wait(&ready);
}

static void use_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	int (*entry)(void) = dlsym(plugin, "entry");

	counter += entry();
	dlclose(plugin);
}

static void crash(int value)
{
	int local = value + 1;

	counter = 1234;	  /* before */
	*nowhere = local; /* fault */
}

static void smash(void)
{
	void *volatile *frame = __builtin_frame_address(0);

	frame[0] = frame[1] = (void *)0x41414141;
	crash(1); /* smashed */
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";

	tour();
	if (!strcmp(what, "surprises"))
		surprises();
	if (!strcmp(what, "thread"))
		start_worker();
	if (!strcmp(what, "work"))
		work(strtol(argv[2], NULL, 10));
	if (!strcmp(what, "smash"))
		smash(); /* smash */
	for (int i = 2; i < argc && !strcmp(what, "plugins"); i++)
		use_plugin(argv[i]);
	crash(41); /* crash */
	return 0;
}
