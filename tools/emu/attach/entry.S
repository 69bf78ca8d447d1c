/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a recorder sends a thread; see emu/attach_door.h. It may have died before it could block the
 * thread's signals, so that comes first, still on the program's stack.
 */
#include <asm/unistd_64.h>

#include "base/x86.h"

#define SIG_SETMASK 2

	.text
	.globl	door_entry
	.hidden	door_entry
door_entry:
	mov	$__NR_rt_sigprocmask, %eax
	mov	$SIG_SETMASK, %edi
	lea	all_signals(%rip), %rsi
	xor	%edx, %edx
	mov	$8, %r10d
	syscall
	mov	%rbx, %rsp
	push	$PLAIN_FLAGS
	popf
	mov	%rbx, %rdi
	call	*%r12
	ud2

	.section .rodata
	.balign	8
all_signals:
	.quad	-1

	.section .note.GNU-stack, "", @progbits
