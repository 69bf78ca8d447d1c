/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Waiting for the end of a job while its recorder is pumped. Signals reach the
 * command as they would without us, and it starts with the ones that we had.
 */
#ifndef WATCH_H
#define WATCH_H

#include <signal.h>

#include <dstrace/recorder.h>

struct watch {
	int signals; /* a signalfd */
	sigset_t first_mask;
	struct sigaction first_sigchld;

	pid_t child; /* or 0 */
	bool over;
	int child_status;

	/* Called about once a second while pumping, or less often if it is slow. May be NULL. */
	void (*tick)(void *context);
	void *context;
	int64_t next_tick_ms;
};

/* False after a message. */
bool watch_begin(struct watch *watch);

/* For the child, before its exec. */
void watch_restore_signals(const struct watch *watch);

/* Until the child ends; without one, until a signal asks us to, or nothing is left to trace. */
int watch_pump(struct watch *watch, struct dstrace_recorder *recorder,
	       struct dstrace_writer *writer, struct dstrace_error *error);

/* Waits for the child, if need be, and returns its status as a shell would. */
int watch_exit_status(struct watch *watch);

#endif
