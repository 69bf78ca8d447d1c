// SPDX-License-Identifier: GPL-2.0
/*
 * Looks for each sign that a tracer has stopped it: a parent waits with WUNTRACED, a thread sits
 * in epoll_wait(), and SIGCONT has a handler. Meanwhile it starts tasks and takes many branches.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS	 4
#define BRANCHES 20000

static volatile sig_atomic_t continued;
static int over, interrupted;

static void on_continue(int signal __attribute__((unused)))
{
	continued++;
}

static void *wait_for_the_end(void *unused)
{
	struct epoll_event event = { .events = EPOLLIN };
	int watcher = epoll_create1(0);

	if (epoll_ctl(watcher, EPOLL_CTL_ADD, over, &event))
		err(1, "epoll_ctl");
	while (epoll_wait(watcher, &event, 1, -1) < 0)
		interrupted++;
	return unused;
}

static void *take_branches(void *unused)
{
	for (volatile int i = 0; i < BRANCHES; i++)
		continue;
	return unused;
}

static void be_the_child(void)
{
	pthread_t waiter, runner;

	over = eventfd(0, 0);
	if (signal(SIGCONT, on_continue) == SIG_ERR ||
	    pthread_create(&waiter, NULL, wait_for_the_end, NULL))
		errx(1, "cannot set up");
	for (int round = 0; round < ROUNDS; round++) {
		if (pthread_create(&runner, NULL, take_branches, NULL))
			errx(1, "cannot start a thread");
		pthread_join(runner, NULL);
	}
	eventfd_write(over, 1);
	pthread_join(waiter, NULL);
	printf("SIGCONT %d EINTR %d ", continued, interrupted);
}

int main(void)
{
	int status, stops = 0;
	pid_t child = fork();

	if (!child) {
		be_the_child();
		return 0;
	}
	while (waitpid(child, &status, WUNTRACED | WCONTINUED) == child &&
	       (WIFSTOPPED(status) || WIFCONTINUED(status)))
		stops++;
	printf("stops %d\n", stops);
	return status != 0;
}
