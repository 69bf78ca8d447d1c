// SPDX-License-Identifier: GPL-2.0
/*
 * Seeing signals. QEMU delivers them between blocks, and tells plugins nothing. But its own calls
 * of libc, outside the program's system calls, show each stage of a delivery.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "guest.h"
#include "guest_process.h"
#include "imports.h"
#include "signals.h"
#include "syscalls.h"
#include "thread.h"

#define OBITUARY "qemu: uncaught target signal"

static sigset_t ignored_at_start;

static __thread bool delivering;
static __thread uint64_t interrupted_at;

/* A delivery begins by blocking every signal, and ends by letting SIGSEGV in again. */
static int on_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	if (process.started && thread_cpu && set && !syscalls_in_progress()) {
		if (delivering && guest_read(GUEST_IP) != interrupted_at)
			thread_resumes_at(guest_read(GUEST_IP));
		delivering = sigismember(set, SIGSEGV);
		interrupted_at = guest_read(GUEST_IP);
	}
	return sigprocmask(how, set, old);
}

static bool dumps_core(int signal)
{
	static const char signals[] = { SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
					SIGFPE,	 SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS };

	return memchr(signals, signal, sizeof(signals));
}

/* QEMU passes a fatal signal on to itself. */
static int on_kill(pid_t pid, int signal)
{
	if (process.started && !syscalls_in_progress() && dumps_core(signal)) {
		struct dstrace_log_fatal fatal = { .signal = signal, .ip = guest_read(GUEST_IP) };

		thread_log(DSTRACE_LOG_FATAL, &fatal.header, sizeof(fatal));
		/* The core would be QEMU's. */
		prctl(PR_SET_DUMPABLE, 0);
	}
	return kill(pid, signal);
}

/* With a limit of 0, QEMU writes no qemu_*.core. */
static int on_getrlimit(int resource, struct rlimit *limit)
{
	int result = getrlimit(resource, limit);

	if (resource == RLIMIT_CORE && !syscalls_in_progress())
		limit->rlim_cur = 0;
	return result;
}

static __attribute__((format(printf, 3, 4))) int on_fprintf(FILE *stream, int checks UNUSED,
							    const char *format, ...)
{
	va_list arguments;
	int result;

	if (!strncmp(format, OBITUARY, strlen(OBITUARY)))
		return 0;
	va_start(arguments, format);
	result = vfprintf(stream, format, arguments);
	va_end(arguments);
	return result;
}

void signals_install(const sigset_t *blocked)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN)
			sigaddset(&ignored_at_start, number);
	}
	sigprocmask(SIG_SETMASK, blocked, NULL);

	imports_replace("sigprocmask", on_sigprocmask);
	imports_replace("kill", on_kill);
	imports_replace("getrlimit64", on_getrlimit);
	imports_replace("__fprintf_chk", on_fprintf);
}

/* QEMU catches these in order to ignore them, so an exec would undo what nohup did. */
void signals_start(void)
{
	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&ignored_at_start, number) > 0 && number != SIGSEGV &&
		    number != SIGBUS)
			signal(number, SIG_IGN);
	}
}
