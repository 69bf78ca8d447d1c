// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * libdstrace-ptrace.so. Preloaded, it serves ptrace(40, ...) to ptrace(45, ...)
 * for a program that was written for the system call, and frees a tracee's
 * buffer when the program detaches it or learns of its death.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <dstrace/ptrace.h>

#define INTERPOSED __attribute__((visibility("default")))

static typeof(ptrace) *next_ptrace;
static typeof(wait4) *next_wait4;
static typeof(waitid) *next_waitid;

/* Early, since dlsym() is not safe in a signal handler, where a wait is. */
static __attribute__((constructor)) void find_next(void)
{
	if (next_waitid)
		return;
	next_ptrace = dlsym(RTLD_NEXT, "ptrace");
	next_wait4 = dlsym(RTLD_NEXT, "wait4");
	next_waitid = dlsym(RTLD_NEXT, "waitid");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */

INTERPOSED long ptrace(enum __ptrace_request request, ...)
{
	int number = request;
	va_list arguments;
	void *addr, *data;
	pid_t pid;

	va_start(arguments, request);
	pid = va_arg(arguments, pid_t);
	addr = va_arg(arguments, void *);
	data = va_arg(arguments, void *);
	va_end(arguments);

	if (request == PTRACE_DETACH || (number >= PTRACE_BTS_CONFIG && number <= PTRACE_BTS_DRAIN))
		return ptrace_bts(number, pid, addr, data);
	find_next();
	return next_ptrace(request, pid, addr, data);
}

INTERPOSED pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
	find_next();
	pid = next_wait4(pid, status, options, usage);
	ptrace_bts_reap();
	return pid;
}

INTERPOSED int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
	int result;

	find_next();
	result = next_waitid(type, id, info, options);
	ptrace_bts_reap();
	return result;
}

INTERPOSED pid_t wait3(int *status, int options, struct rusage *usage)
{
	return wait4(-1, status, options, usage);
}

INTERPOSED pid_t waitpid(pid_t pid, int *status, int options)
{
	return wait4(pid, status, options, NULL);
}

INTERPOSED pid_t wait(int *status)
{
	return wait4(-1, status, 0, NULL);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
