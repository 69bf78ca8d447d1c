// SPDX-License-Identifier: GPL-2.0
/* Has 200 threads alive at once. Each calls finish(). */
#include <err.h>
#include <pthread.h>

#define THREADS 200

static pthread_barrier_t everyone;

static __attribute__((noinline)) void finish(void)
{
	pthread_barrier_wait(&everyone);
}

static void *attend(void *unused)
{
	finish();
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&everyone, NULL, THREADS);
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, attend, NULL))
			errx(1, "cannot start thread %d", i);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
