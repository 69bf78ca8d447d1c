/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the recorder until the traced command ends, and handles signals meanwhile. The command
 * gets the signals that are sent to dstrace, and starts with the signal mask and the SIGCHLD
 * action that dstrace started with.
 *
 * At the timeout, and if asked at an interrupt, the recorder looks at where each thread is. An
 * interrupt is SIGINT or SIGTERM.
 */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

#include <signal.h>

#include <dstrace/recorder.h>

/* As timeout(1) has it. */
#define EXIT_TIMED_OUT 124

struct supervisor {
	int signals; /* a signalfd */
	sigset_t original_mask;
	struct sigaction original_sigchld;
	unsigned long original_threads_action[5]; /* as the kernel has it */

	pid_t child; /* or 0 */
	bool done;
	int child_status;

	/*
	 * Called about once a second by supervisor_pump(), or less often if it is slow. May be
	 * NULL.
	 */
	void (*tick)(void *context);
	void *context;
	int64_t next_tick_ms;

	int64_t timeout_ms; /* from the start of supervisor_pump(); 0 for none */
	bool timed_out;
	bool traces_cpus; /* so there are no threads to look at */

	/*
	 * Called if the child outlives an interrupt by a second, while tracing goes on. With NULL,
	 * the recorder does not look at an interrupt.
	 */
	void (*outlived)(void *context);
	int interrupt; /* the signal, until outlived() has been called; or 0 */
	int64_t interrupt_ms;
	int unsent; /* that signal, until the look is done and the child gets it; or 0 */
	bool must_look;
	int ended_by; /* the last signal to dstrace for which supervisor_asks_to_end() holds; or 0
		       */
};

static inline bool supervisor_asks_to_end(int signal)
{
	return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

/* False after a message. */
bool supervisor_begin(struct supervisor *supervisor);

/* For the child, before its exec. */
void supervisor_restore_signals(const struct supervisor *supervisor);

/*
 * Copies the rings to @writer until the child ends, or the time or the room runs out. Without a
 * child, it goes on until a signal arrives or nothing is left to trace.
 */
int supervisor_pump(struct supervisor *supervisor, struct dstrace_recorder *recorder,
		    struct dstrace_writer *writer, struct dstrace_error *error);

/*
 * Waits for the child, if need be, and returns its status as a shell would. After the timeout it
 * ends the child and its descendants, and returns EXIT_TIMED_OUT.
 */
int supervisor_exit_status(struct supervisor *supervisor);

#endif
