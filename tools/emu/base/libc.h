/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few functions of a C library that the translator has, for itself, for Zydis and for the files
 * that it shares with libdstrace: memcpy, mempcpy, memmove, memset, memcmp, strlen, strcmp,
 * strncmp, strchr, syscall, clock_gettime and sched_getcpu.
 */
#ifndef DSTRACE_EMU_BASE_LIBC_H
#define DSTRACE_EMU_BASE_LIBC_H

#include <stdint.h>
#include <string.h>

/* The address of clock_gettime() in the 64-bit vDSO; or 0, for a system call. */
extern uint64_t vdso_clock;

uint64_t now_ns(void);

/*
 * The kernel keeps one deadline for a thread, which nanosleep(), poll() and FUTEX_WAIT overwrite.
 * These leave it to the program's call; see signals/cut.h. @ns is less than a second.
 */
void nap(long ns);
/* 0 or a negative errno. @flags is FUTEX_PRIVATE_FLAG or 0. It may return for no reason. */
long wait_while(uint32_t *word, uint32_t value, int flags, long ns);

/* Moves @text past the digits. */
uint64_t parse_number(const char **text, unsigned int radix);
/* Each returns the new end, where it has put a NUL. */
char *put_number(char *to, uint64_t number);
char *put_hex(char *to, uint64_t number, int least_digits);
char *put_text(char *to, const char *text);

#endif
