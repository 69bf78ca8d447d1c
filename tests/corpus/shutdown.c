// SPDX-License-Identifier: GPL-2.0
/* The main thread takes away what a worker still needs. Exit status: 139 */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

int *counter;
static sem_t work;

static void *worker(void *unused)
{
	sem_wait(&work);
	++*counter; /* at fault */
	return unused;
}

int main(void)
{
	pthread_t thread;

	counter = calloc(1, sizeof(*counter));
	sem_init(&work, 0, 0);
	pthread_create(&thread, NULL, worker, NULL);
	free(counter);
	counter = NULL;
	sem_post(&work);
	return pthread_join(thread, NULL);
}
