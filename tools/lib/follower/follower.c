// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "follower/clock.h"
#include "follower/follower.h"
#include "follower/moments.h"
#include "follower/report.h"
#include "follower/rewrites.h"
#include "follower/stops.h"
#include "follower/translate.h"

/* A task that records too little to reach a watermark wakes nobody, so poll this often. */
#define LONGEST_SLEEP_MS 100
#define EVENTS_AT_ONCE	 64

enum {
	SOCKET,
	PIPE
};

/* Drops the signal handlers, descriptors, terminal and working folder that came with the fork. */
static void leave_caller(int socket, int pipe)
{
	int moved = fcntl(pipe, F_DUPFD, PIPE + 1);
	struct rlimit files;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	setsid();
	prctl(PR_SET_NAME, "dstrace-follow");
	(void)!chdir("/");
	if (dup2(socket, SOCKET) < 0 || dup2(moved, PIPE) < 0)
		_exit(EXIT_FAILURE);
	closefrom(PIPE + 1);
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

static int borrow_files(struct dstrace_ioc_attach *request, pid_t owner, char *why)
{
	for (size_t i = 0; i < request->range_count; i++) {
		struct dstrace_ioc_range *range = &request->ranges[i];
		char path[64];

		if (!(range->flags & DSTRACE_RANGE_IN_FILE))
			continue;
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", owner, range->fd);
		range->fd = open(path, O_PATH | O_CLOEXEC);
		if (range->fd < 0)
			return refuse(why, -errno, "cannot find the file of a range: %s",
				      strerror(errno));
	}
	return 0;
}

/* The first request holds for every task. False once the trace is to end. */
static bool take_command(void)
{
	struct follower_reply reply = {};
	struct follower_command command;
	ssize_t size = recv(SOCKET, &command, sizeof(command), MSG_DONTWAIT);

	if (size != sizeof(command))
		return size < 0 && errno == EAGAIN;
	if (command.look) {
		reply.result = moments_ask_look(command.look);
		return send(SOCKET, &reply, sizeof(reply), MSG_NOSIGNAL) > 0;
	}
	if (!follower.tasks.count) {
		follower.request = command.request;
		reply.result = borrow_files(&follower.request, command.sender, reply.why);
	}
	follower.time = clock_now();
	follower.request.tid = command.request.tid;
	reply.result = reply.result ?: stops_seize(reply.why);
	return report_flush() && send(SOCKET, &reply, sizeof(reply), MSG_NOSIGNAL) > 0;
}

/* False if the tasks that have stopped must wait for those that run. */
static bool catch_up(void)
{
	uint64_t now;

	/*
	 * Find a time with no stop on its way: every stop before it has been collected, and none
	 * after it. Otherwise a task could be resumed before its last records were sent.
	 */
	do {
		now = clock_now();
	} while (stops_collect());
	rewrites_look();
	if (!translate_records(now))
		return false;
	rewrites_settle(now);
	stops_answer();
	return true;
}

static void follow(int signals)
{
	struct epoll_event ready[EVENTS_AT_ONCE];
	struct signalfd_siginfo signal;
	bool caught_up = true;

	do {
		uint32_t period_ms = follower.request.period_us / 1000 ?: LONGEST_SLEEP_MS;

		epoll_wait(follower.epoll, ready, EVENTS_AT_ONCE,
			   caught_up ? MIN(period_ms, LONGEST_SLEEP_MS) : 1);
		(void)!read(signals, &signal, sizeof(signal));
		caught_up = catch_up();
	} while (report_flush() && (!caught_up || take_command()));
}

static void finish(void)
{
	for (size_t i = 0; i < follower.tasks.count; i++) {
		if (follower.tasks.at[i]->id)
			events_disable(&follower.tasks.at[i]->events);
	}
	follower.ending = true;
	rewrites_look();
	translate_records(clock_now());
	stops_let_go();
	report_flush();
}

void follower_run(const struct backend *backend, int socket, int pipe, uint64_t aux_size)
{
	struct epoll_event readable = { .events = EPOLLIN };
	sigset_t child;
	int signals;

	leave_caller(socket, pipe);
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	signals = signalfd(-1, &child, SFD_NONBLOCK);
	follower.epoll = epoll_create1(0);
	follower.driver = backend->driver;
	follower.aux_size = aux_size;
	if (epoll_ctl(follower.epoll, EPOLL_CTL_ADD, signals, &readable) ||
	    epoll_ctl(follower.epoll, EPOLL_CTL_ADD, SOCKET, &readable))
		_exit(EXIT_FAILURE);
	report_open(PIPE);
	follower.started = clock_read();
	follow(signals);
	finish();
	_exit(EXIT_SUCCESS);
}
