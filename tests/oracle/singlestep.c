// SPDX-License-Identifier: GPL-2.0
/*
 * singlestep [-o FILE] -- CMD: the truth that traces are compared with.
 *
 * Steps through CMD, its threads and its children, and prints each taken user-mode
 * branch as "TID 0xFROM 0xTO", thread by thread in the order of their creation.
 * Transfers into and out of the kernel are left out. Exits with CMD's status.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "branch.h"

#define EXIT_USAGE	 2
#define EXIT_OWN_FAILURE 125
#define EXIT_CANNOT_RUN	 126
#define EXIT_NOT_FOUND	 127
#define EXIT_SIGNALLED	 128

#define TRACE_OPTIONS                                                                          \
	(PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | \
	 PTRACE_O_EXITKILL)

struct thread {
	struct thread *next;
	pid_t tid;
	unsigned long long branch; /* the address being stepped if it is a taken branch, else 0 */
	FILE *lines;
	char *text;
	size_t length;
};

static struct thread *threads;

static struct thread *thread_of(pid_t tid)
{
	struct thread **link = &threads, *thread;

	for (; *link; link = &(*link)->next)
		if ((*link)->tid == tid)
			return *link;

	thread = calloc(1, sizeof(*thread));
	if (thread)
		thread->lines = open_memstream(&thread->text, &thread->length);
	if (!thread || !thread->lines)
		err(EXIT_OWN_FAILURE, "cannot keep the branches of thread %d", tid);
	thread->tid = tid;
	*link = thread;
	return thread;
}

/* False if SIGKILL has taken the thread out of its stop; waitpid() then tells the rest. */
static bool request(enum __ptrace_request what, pid_t tid, void *data)
{
	if (!ptrace(what, tid, NULL, data))
		return true;
	if (errno != ESRCH)
		err(EXIT_OWN_FAILURE, "ptrace request %d on thread %d", what, tid);
	return false;
}

static bool is_group_stop(int status)
{
	return status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
}

static void step(struct thread *thread, int status)
{
	long signal = status >> 16 ? 0 : WSTOPSIG(status);
	struct user_regs_struct regs;
	siginfo_t info;

	if (!request(PTRACE_GETREGS, thread->tid, &regs))
		return;

	if (signal == SIGTRAP) {
		if (!request(PTRACE_GETSIGINFO, thread->tid, &info))
			return;
		/* Only this code says that the instruction at the last stop has run. */
		if (info.si_code == TRAP_TRACE && thread->branch)
			fprintf(thread->lines, "%d 0x%llx 0x%llx\n", thread->tid, thread->branch,
				IP_OF(&regs));
		/* Stepping also traps after a system call, and on entry to a signal handler. */
		if (info.si_code == TRAP_TRACE || info.si_code == TRAP_BRKPT ||
		    info.si_code == SIGTRAP)
			signal = 0;
	}
	thread->branch = about_to_branch(thread->tid, &regs) ? IP_OF(&regs) : 0;
	request(PTRACE_SINGLESTEP, thread->tid, (void *)signal);
}

/* Returns the first process's exit status, once every thread has gone. */
static int follow(pid_t first)
{
	int status, exit_status = EXIT_OWN_FAILURE;
	bool started = false;
	pid_t tid;

	while ((tid = waitpid(-1, &status, __WALL)) > 0) {
		started |= status >> 16 == PTRACE_EVENT_EXEC;
		if (!WIFSTOPPED(status)) {
			if (tid == first)
				exit_status = WIFEXITED(status) ? WEXITSTATUS(status)
								: EXIT_SIGNALLED + WTERMSIG(status);
		} else if (is_group_stop(status)) {
			request(PTRACE_LISTEN, tid, NULL);
		} else if (started) {
			step(thread_of(tid), status);
		} else {
			request(PTRACE_CONT, tid, (void *)(long)WSTOPSIG(status));
		}
	}
	return exit_status;
}

static pid_t launch(char **command)
{
	int gate[2];
	pid_t child;
	char byte;

	if (pipe(gate))
		err(EXIT_OWN_FAILURE, "pipe");
	child = fork();
	if (child < 0)
		err(EXIT_OWN_FAILURE, "fork");
	if (!child) {
		close(gate[1]);
		if (read(gate[0], &byte, 1) != 1)
			_exit(EXIT_OWN_FAILURE);
		close(gate[0]);
		execvp(command[0], command);
		err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s",
		    command[0]);
	}
	if (ptrace(PTRACE_SEIZE, child, NULL, TRACE_OPTIONS) || write(gate[1], "", 1) != 1)
		err(EXIT_OWN_FAILURE, "cannot trace %s", command[0]);
	close(gate[0]);
	close(gate[1]);
	return child;
}

static void print_threads(FILE *out)
{
	for (struct thread *thread = threads; thread; thread = thread->next)
		if (fclose(thread->lines) ||
		    fwrite(thread->text, 1, thread->length, out) != thread->length)
			err(EXIT_OWN_FAILURE, "cannot write the branches of thread %d",
			    thread->tid);
	if (fclose(out))
		err(EXIT_OWN_FAILURE, "cannot write the branches");
}

int main(int argc, char **argv)
{
	const char *path = NULL;
	int option, status;
	FILE *out;

	while ((option = getopt(argc, argv, "+o:")) == 'o')
		path = optarg;
	if (option != -1 || optind == argc)
		errx(EXIT_USAGE, "usage: singlestep [-o FILE] -- CMD [ARG...]");

	out = path ? fopen(path, "we") : stdout;
	if (!out)
		err(EXIT_OWN_FAILURE, "cannot create %s", path);
	status = follow(launch(argv + optind));
	print_threads(out);
	return status;
}
