// SPDX-License-Identifier: GPL-2.0
/*
 * Places that are hit a known number of times, for --start-on and --stop-on. Tests find a line by
 * its comment.
 *
 *    rounds           50 rounds, with no call of a library
 *    rounds crowd     three threads and a child, which each call race() and tick() 100 times
 *    rounds paced     likewise, but the threads first wait for a line of input
 *    rounds signals   20 calls of load(), whose first instruction faults; then 2,000 under a timer
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT	__attribute__((noipa))
#define INLINED __attribute__((always_inline)) inline
#define THREADS 3
#define PAGE	4096

static volatile int sum;
static pthread_mutex_t *turn;
static pthread_barrier_t ready;
static int *guarded;

static KEPT void note(int value)
{
	sum += value;
}

static INLINED void twice_inlined(int value)
{
	note(value); /* two copies */
}

static INLINED void often_inlined(int value)
{
	note(value); /* six copies */
}

static KEPT void step(int round)
{
	sum ^= round;
	sum += 3; /* no branch leads here */

	/* no code */
	for (int i = 0; i < round % 5; i++) /* several pieces */
		twice_inlined(i);
	if (round % 3)
		twice_inlined(round);
}

static KEPT void wind_down(void)
{
	often_inlined(1);
	often_inlined(2);
	often_inlined(3);
	often_inlined(4);
	often_inlined(5);
	often_inlined(6);
}

static KEPT void race(void)
{
	note(0);
}

static KEPT void tock(void)
{
	sum++;
}

static KEPT void tick(void)
{
	tock();
	sum++;
}

static void take_turns(void)
{
	for (int i = 0; i < 100; i++) {
		race();
		pthread_mutex_lock(turn);
		tick();
		pthread_mutex_unlock(turn);
	}
}

static void *in_thread(void *unused)
{
	pthread_barrier_wait(&ready);
	take_turns();
	return unused;
}

static void *map_page(int protection)
{
	return mmap(NULL, PAGE, protection, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void crowd(int is_paced)
{
	pthread_mutexattr_t shared;
	pthread_t threads[THREADS];

	turn = map_page(PROT_READ | PROT_WRITE);
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(turn, &shared);
	pthread_barrier_init(&ready, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, in_thread, NULL);
	if (is_paced) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	if (!fork()) {
		take_turns();
		_exit(0);
	}
	pthread_barrier_wait(&ready);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	wait(NULL);
}

static KEPT int load(const int *from)
{
	return *from;
}

static void on_signal(int number)
{
	if (number == SIGSEGV)
		mprotect(guarded, PAGE, PROT_READ); /* NOLINT(*-signal-handler): a bare call */
}

static void signals(void)
{
	struct itimerval often = { { 0, 1000 }, { 0, 1000 } };

	guarded = map_page(PROT_NONE);
	signal(SIGSEGV, on_signal);
	signal(SIGALRM, on_signal);
	for (int i = 0; i < 20; i++) {
		mprotect(guarded, PAGE, PROT_NONE);
		sum += load(guarded);
	}
	setitimer(ITIMER_REAL, &often, NULL);
	for (int i = 0; i < 2000; i++)
		sum += load(guarded);
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		for (int round = 0; round < 50; round++)
			step(round);
		wind_down();
	} else if (!strcmp(argv[1], "signals")) {
		signals();
	} else {
		crowd(!strcmp(argv[1], "paced"));
	}
	return 0;
}
