// SPDX-License-Identifier: GPL-2.0
/*
 * Runs relay races until a byte comes on standard input: each thread starts the next and exits.
 * The last runner of each lane calls finish(), so a tracer that misses one thread misses that.
 */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define LANES  4
#define LEG_US 500000

static atomic_bool over;
static sem_t finished;

static __attribute__((noinline)) void finish(void)
{
	sem_post(&finished);
}

static void *run_leg(void *unused);

static void start_runner(void)
{
	pthread_t runner;

	if (pthread_create(&runner, NULL, run_leg, NULL) || pthread_detach(runner))
		errx(1, "cannot start a thread");
}

static void *run_leg(void *unused)
{
	usleep(LEG_US);
	if (over)
		finish();
	else
		start_runner();
	return unused;
}

int main(void)
{
	sem_init(&finished, 0, 0);
	for (int lane = 0; lane < LANES; lane++)
		start_runner();
	puts("waiting");
	if (fflush(stdout) || getchar() == EOF)
		errx(1, "standard input or output has failed");
	over = true;
	for (int lane = 0; lane < LANES; lane++) {
		if (sem_wait(&finished))
			err(1, "sem_wait");
	}
	return 0;
}
