/* SPDX-License-Identifier: GPL-2.0 */
/* The places in a 32-bit program's vDSO that the kernel knows, and so must we. Each may be 0. */
#ifndef DSTRACE_EMU_BASE_VDSO_32_H
#define DSTRACE_EMU_BASE_VDSO_32_H

#include <stdint.h>

#define INT_80_LENGTH 2

extern struct vdso_32 {
	/*
	 * The SYSENTER or SYSCALL. It has the arguments of INT 0x80, but for the last, which is on
	 * top of the stack. The kernel returns to the end of the INT 0x80 that follows it.
	 */
	uint64_t fast_call;
	/* For a handler that has no restorer of its own. */
	uint64_t sigreturn;
	uint64_t rt_sigreturn;
} vdso_32 __attribute__((visibility("hidden")));

void vdso_32_find(uint64_t start, uint64_t end);

#endif
