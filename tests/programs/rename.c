// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that is called "old" calls early(). Another thread names it "new" while it spins, and it
 * calls late(). Then the first thread names itself through /proc/self/comm, and calls last().
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

static atomic_int stage;

static __attribute__((noinline)) void early(void)
{
	stage = 1;
}

static __attribute__((noinline)) void late(void)
{
	stage = 3;
}

static __attribute__((noinline)) void last(void)
{
	stage = 4;
}

/* With few branches, so that no full buffer dates the earlier ones. */
static void wait_for(int wanted)
{
	while (stage != wanted)
		__asm__ volatile(".rept 2000; pause; .endr");
}

static void *work(void *unused)
{
	prctl(PR_SET_NAME, "old");
	early();
	wait_for(2);
	late();
	return unused;
}

int main(void)
{
	pthread_t worker;

	pthread_create(&worker, NULL, work, NULL);
	while (stage != 1)
		usleep(1000);
	pthread_setname_np(worker, "new");
	stage = 2;
	pthread_join(worker, NULL);
	if (write(dup(open("/proc/self/comm", O_WRONLY)), "itself", 6) != 6)
		return 1;
	last();
	return 0;
}
