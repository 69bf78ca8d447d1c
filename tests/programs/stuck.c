// SPDX-License-Identifier: GPL-2.0
/*
 * Hangs in several ways at once, and creates the file "ready" when each thread is in its place.
 * With an argument it ignores SIGTERM, and SIGUSR1 then makes it crash.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MAIN,
	FORTH,
	BACK,
	READER,
	BLOCKED = READER + 3
};

pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;
static _Atomic pid_t tids[BLOCKED];
static volatile unsigned long turns;
static int silent[2];

static void *forth(void *result)
{
	pthread_mutex_lock(&left);
	pthread_barrier_wait(&both_hold);
	tids[FORTH] = gettid();
	pthread_mutex_lock(&right); /* forth waits */
	return result;
}

static void *back(void *result)
{
	pthread_mutex_lock(&right);
	pthread_barrier_wait(&both_hold);
	tids[BACK] = gettid();
	pthread_mutex_lock(&left); /* back waits */
	return result;
}

static void *reader(void *tid)
{
	char byte;

	*(_Atomic pid_t *)tid = gettid();
	return read(silent[0], &byte, 1) ? tid : NULL;
}

static void turn(void)
{
	turns++;
}

static void *spinner(void *result)
{
	while (silent[0]) /* the loop begins */
		turn();	  /* the loop ends */
	return result;
}

/* With a @first of 0, any first argument will do. */
static void await_call(int index, long call, unsigned long first)
{
	for (;; usleep(1000)) {
		char path[64], text[64] = "", *rest;
		FILE *file;

		snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", tids[index]);
		file = fopen(path, "r");
		if (!file)
			continue;
		rest = fgets(text, sizeof(text), file);
		fclose(file);
		if (rest && strtol(text, &rest, 10) == call && rest != text &&
		    (!first || strtoul(rest, NULL, 16) == first))
			return;
	}
}

static void *announce(void *result)
{
	FILE *ready;

	await_call(FORTH, SYS_futex, (unsigned long)&right);
	await_call(BACK, SYS_futex, (unsigned long)&left);
	for (int i = READER; i < BLOCKED; i++)
		await_call(i, SYS_read, silent[0]);
	await_call(MAIN, SYS_futex, 0);
	while (turns < 3000)
		usleep(1000);
	ready = fopen("ready", "w");
	fprintf(ready, "%d %d %d\n", getpid(), tids[FORTH], tids[BACK]);
	fclose(ready);
	return result;
}

static void crash(int signal __attribute__((unused)))
{
	__asm__("ud2");
}

int main(int argc, char **argv)
{
	pthread_t first, other;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (argc > 1 && *argv[1]) {
		signal(SIGTERM, SIG_IGN);
		signal(SIGUSR1, crash);
	}
	if (pipe(silent))
		return 1;
	pthread_barrier_init(&both_hold, NULL, 2);
	pthread_create(&first, NULL, forth, NULL);
	pthread_create(&other, NULL, back, NULL);
	for (int i = READER; i < BLOCKED; i++)
		pthread_create(&other, NULL, reader, &tids[i]);
	pthread_create(&other, NULL, spinner, NULL);
	pthread_create(&other, NULL, announce, NULL);
	tids[MAIN] = getpid();
	return pthread_join(first, NULL);
}
