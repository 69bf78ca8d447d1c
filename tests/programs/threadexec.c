// SPDX-License-Identifier: GPL-2.0
/* threadexec PROGRAM [ARG...]: executes it from a second thread, which takes the leader's id. */
#include <err.h>
#include <pthread.h>
#include <unistd.h>

static void *execute(void *command)
{
	char **argv = command;

	execv(argv[0], argv);
	err(1, "cannot run %s", argv[0]);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2 || pthread_create(&thread, NULL, execute, argv + 1))
		errx(2, "usage: threadexec PROGRAM [ARG...]");
	return pthread_join(thread, NULL);
}
