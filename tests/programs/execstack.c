// SPDX-License-Identifier: GPL-2.0
/*
 * Linked with an executable stack. So its thread's TLS is on an executable page, with the rseq area
 * that the kernel writes to on each return to user mode.
 */
#include <pthread.h>
#include <unistd.h>

static __attribute__((noipa)) void finish(void)
{
}

static void *nap(void *nothing)
{
	for (int i = 0; i < 5; i++)
		usleep(1000);
	finish();
	return nothing;
}

int main(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, nap, NULL) || pthread_join(thread, NULL);
}
