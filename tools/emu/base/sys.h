/* SPDX-License-Identifier: GPL-2.0 */
/* The translator's own system calls. It has no C library, since the program's is not for it. */
#ifndef DSTRACE_EMU_BASE_SYS_H
#define DSTRACE_EMU_BASE_SYS_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#define PAGE	  4096UL
#define MAX_ERRNO 4095

#define NORETURN __attribute__((noreturn))

long sys_call(long number, long a, long b, long c, long d, long e, long f);
/* A seccomp filter sees this address for each of them. */
extern const char sys_call_return[];

/* The same with i386's numbers. */
long sys_call_32(long number, const uint64_t args[6]);
extern const char sys_call_32_return[];

/* sys(read, fd, buffer, size): the result, or a negative errno. */
#define sys(...) sys_padded(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define sys_padded(name, a, b, c, d, e, f, ...) \
	sys_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool failed(long result)
{
	return result < 0 && result >= -MAX_ERRNO;
}

static inline uint64_t page_down(uint64_t address)
{
	return address & ~(PAGE - 1);
}

static inline uint64_t page_up(uint64_t address)
{
	return page_down(address + PAGE - 1);
}

#endif
