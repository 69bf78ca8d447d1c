// SPDX-License-Identifier: GPL-2.0
/* Preloaded, it kills the process just before its call of ptrace() with the number in $DIE_AT. */
#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those are reserved. */
long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	static long count, last;
	long args[6];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		args[i] = va_arg(list, long);
	va_end(list);
	/* A run of writes, or of steps from call to call, counts as one unless $DIE_ANYWHERE is
	 * set. */
	if (number == SYS_ptrace && args[0] != PTRACE_GETREGS) {
		count += args[0] != last || getenv("DIE_ANYWHERE");
		last = args[0];
		if (count == strtol(getenv("DIE_AT") ?: "0", NULL, 10))
			kill(getpid(), SIGKILL);
	}
	return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
