// SPDX-License-Identifier: GPL-2.0
/* Only the first letter of its argument changes its own path. Tests look for the comments. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile size_t sink;
static char mode;

static void check(int wrong)
{
	if (mode == wrong) /* fork */
		sink = 1;  /* bad */
	else
		sink = 2; /* good */
}

static void *in_thread(void *wrong)
{
	check((long)wrong);
	return NULL;
}

static void run_thread(long wrong)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, (void *)wrong);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	int (*const parsers[])(const char *) = { puts, unlink };
	volatile size_t *const targets[] = { &sink, NULL };

	mode = argv[argc - 1][0];
	sink = strlen(argv[argc - 1]);
	printf("%s\n", argv[argc - 1]);
	check('m');
	run_thread(0);
	run_thread('t');
	if (!fork()) {
		check('c');
		_exit(0);
	}
	wait(NULL);
	parsers[mode == 'p'](""); /* pointer */
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the crash */
	*targets[mode == 's'] = 3;
	check(0);
	return 0;
}
