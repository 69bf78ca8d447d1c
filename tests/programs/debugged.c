// SPDX-License-Identifier: GPL-2.0
/*
 * debugged [PROGRAM]: something to look at in a debugger. It starts a thread,
 * takes a signal, and then exits or executes PROGRAM.
 */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static volatile int total;

static void leaf(void)
{
	total++;
}

static void arrive(void)
{
	total = 0;
}

static void *worker(void *unused)
{
	for (int i = 0; i < 3; i++)
		leaf();
	arrive();
	return unused;
}

static void on_signal(int number)
{
	total = number;
	arrive();
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL) ||
	    signal(SIGALRM, on_signal) == SIG_ERR || raise(SIGALRM))
		return 1;
	return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
