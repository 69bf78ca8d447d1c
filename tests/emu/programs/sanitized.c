// SPDX-License-Identifier: GPL-2.0
/* With an argument it has a bug for each sanitizer: a race, an overflow and a use after free. */
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile int raced;
static int done;
static volatile sig_atomic_t handled;

static void handle(int signal)
{
	handled = signal;
}

static void *race(void *unused)
{
	raced = INT_MAX;
	__atomic_store_n(&done, 1, __ATOMIC_RELAXED);
	return unused;
}

int main(int argc, char **argv)
{
	int *volatile block = calloc(1, sizeof(*block));
	pthread_t thread;

	signal(SIGUSR1, handle);
	raise(SIGUSR1);
	pthread_create(&thread, NULL, race, argv);
	while (!__atomic_load_n(&done, __ATOMIC_RELAXED))
		;
	free(block);
	if (argc > 1)
		raced += argc + !*block; /* NOLINT(clang-analyzer-unix.Malloc) */
	pthread_join(thread, NULL);
	printf("handled signal %d\n", handled);
	return 0;
}
