/* SPDX-License-Identifier: GPL-2.0 */
#include <asm/unistd_64.h>

#include "base/switch.h"
#include "base/x86.h"

.macro name symbol
	.globl \symbol
	.hidden \symbol
\symbol:
.endm

.macro save_own
	.irp reg, rbx, rbp, r12, r13, r14, r15
	push %\reg
	.endr
.endm

.macro pop_regs
	.irp reg, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
	pop %\reg
	.endr
.endm

/* Each takes the arguments from the array at %r11. */
.macro load_args_64
	mov (%r11), %rdi
	mov 8(%r11), %rsi
	mov 16(%r11), %rdx
	mov 24(%r11), %r10
	mov 32(%r11), %r8
	mov 40(%r11), %r9
.endm

.macro load_args_32
	mov (%r11), %rbx
	mov 8(%r11), %rcx
	mov 16(%r11), %rdx
	mov 24(%r11), %rsi
	mov 32(%r11), %rdi
	mov 40(%r11), %rbp
.endm

	.text

name sys_call
	mov %rdi, %rax
	mov %rsi, %rdi
	mov %rdx, %rsi
	mov %rcx, %rdx
	mov %r8, %r10
	mov %r9, %r8
	mov 8(%rsp), %r9
.Lown_syscall:
	syscall
name sys_call_return
	ret

name sys_call_32
	push %rbx
	push %rbp
	mov %rdi, %rax
	mov %rsi, %r11
	load_args_32
	int $0x80
name sys_call_32_return
	pop %rbp
	pop %rbx
	ret

/* Signals have a stack of their own, so the stack pointer is free to walk through struct regs. */
name enter_cache
	save_own
	mov %rsp, THREAD_OWN_STACK(%rdi)
	jmp .Lby_jump

name enter_by_iret
	save_own
	mov %rsp, THREAD_OWN_STACK(%rdi)
name entering
	cmpl $0, THREAD_HOLDING(%rdi)
	jne .Lnever_entered
	push $DATA_SELECTOR
	push THREAD_RSP(%rdi)
	push %rcx
	push %rdx
	push %rsi
	mov %rdi, %rsp
	pop_regs
	mov THREAD_OWN_STACK - THREAD_RSP(%rsp), %rsp
	sub $40, %rsp
	iretq
.Lby_jump:
	cmpl $0, THREAD_HOLDING(%rdi)
	jne .Lnever_entered
	mov %rdi, %rsp
	pop_regs
	add $THREAD_RFLAGS - THREAD_RSP, %rsp
	popf
	mov THREAD_RSP - THREAD_RFLAGS - 8(%rsp), %rsp
	jmp *%gs:SLOT_NEXT
name entering_end
.Lnever_entered:
	mov $NEVER_ENTERED, %eax
	jmp left_cache

.macro gate segment
name gate_with_\segment
	mov %rsp, %\segment:SLOT_RSP
	mov %\segment:SLOT_THREAD, %rsp
	lea THREAD_RFLAGS + 8(%rsp), %rsp
	pushf
	push $0
	push %\segment:SLOT_RSP
	jmp .Lsave_regs
.endm

	gate fs
	gate gs
.Lsave_regs:
	.irp reg, rcx, rax, rdx, rbx, rbp, rsi, rdi, r15, r14, r13, r12, r11, r10, r9, r8
	push %\reg
	.endr
	mov THREAD_OWN_STACK(%rsp), %rsp
	/* The program may have set the direction flag, or alignment checks. */
	push $PLAIN_FLAGS
	popf
	mov $LEFT_BY_EXIT, %eax
name left_cache
	.irp reg, r15, r14, r13, r12, rbp, rbx
	pop %\reg
	.endr
	ret

/* To restart a call, the kernel steps back into the window. */
name call_64
	mov %rdi, %rcx
	mov %rsi, %rax
	mov %rdx, %r11
	load_args_64
name call_64_window
	cmpl $0, (%rcx)
	jne call_64_abort
	syscall
name call_64_return
	ret
name call_64_abort
	mov $ABORTED, %rax
	ret

name call_32
	push %rbx
	push %rbp
	mov %rdi, %r8
	mov %rsi, %rax
	mov %rdx, %r11
	load_args_32
name call_32_window
	cmpl $0, (%r8)
	jne call_32_abort
	int $0x80
name call_32_return
	pop %rbp
	pop %rbx
	ret
name call_32_abort
	mov $ABORTED, %rax
	jmp call_32_return

name load_context
	save_own
	lea load_context_return(%rip), %rax
	mov %rax, CONTEXT_REGS + THREAD_RIP(%rdi)
	mov %rsp, CONTEXT_REGS + THREAD_RSP(%rdi)
	movq $PLAIN_FLAGS, CONTEXT_REGS + THREAD_RFLAGS(%rdi)
	test %rsi, %rsi
	jz resume_context
	mov %rsp, %rbx
	mov %rdi, %rsp
	mov $__NR_rt_sigreturn, %eax
name load_context_window
	cmpl $0, (%rsi)
	jne load_context_abort
	syscall
name load_context_abort
	mov %rbx, %rsp
	mov $ABORTED, %rax
	jmp left_cache
name load_context_return
	xor %eax, %eax
	jmp left_cache

name resume_context
	mov %rdi, %rsp
name signal_restorer
	mov $__NR_rt_sigreturn, %eax
	jmp .Lown_syscall

/* In struct way_out. */
#define WAY_RSP	  144
#define WAY_MASK  160
#define WAY_TAKEN 168

/* A handler that runs after the call sees the registers that a function must preserve. */
name take_way_out
	mov %rdi, %rsp
	pop_regs
	lea WAY_MASK - THREAD_RSP(%rsp), %rsi
	mov WAY_RSP - WAY_MASK(%rsi), %rsp
	mov $2, %edi /* SIG_SETMASK */
	xor %edx, %edx
	mov $8, %r10d
	mov $__NR_rt_sigprocmask, %eax
	syscall
name way_out_return
	lea -WAY_MASK(%rsi), %rsp
	pop_regs
	movl $1, WAY_TAKEN - THREAD_RSP(%rsp)
	iretq

name clone_on_stack
	save_own
	mov %rcx, %r12
	mov %r8, %r13
	mov %r9, %r14
	mov %rsi, %rax
	mov %rdx, %r11
	test %dil, %dil
	jnz 1f
	load_args_64
	syscall
	jmp 2f
1:	load_args_32
	int $0x80
2:	test %rax, %rax
	jnz left_cache
	test %r12, %r12
	jz left_cache
	mov %r12, %rdi
	mov %r13, %rsi
	mov %r14, %rdx
name call_on_stack
	mov %rdi, %rsp
	mov %rdx, %rdi
	xor %ebp, %ebp
	call *%rsi
	ud2

/* Our own system call returns through the stack, so that moves to a word that stays mapped. */
name unmap_and_exit
	mov %edx, %r12d
	mov %rcx, %r13
	mov %r8, %rbx
	lea .Lunmapped_address(%rip), %rsp
	mov $__NR_munmap, %eax
	jmp .Lown_syscall
.Lunmapped:
	mov %r13, %rax
	mov %rbx, %rdi
	test %r12b, %r12b
	jnz 1f
	syscall
	ud2
1:	int $0x80
	ud2

name raise_int3
	int3
name raise_int3_return
	ret

name raise_int1
	int1
name raise_int1_return
	ret

name copy_until_fault
	mov %rdx, %rcx
name guest_copy_move
	rep movsb
name guest_copy_moved
	mov %rcx, %rax
	ret

name save_vectors
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movaps %xmm\n, 16 * \n(%rdi)
	.endr
	ret

name load_vectors
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movaps 16 * \n(%rdi), %xmm\n
	.endr
	ret

	.section .data.rel.ro, "aw"
	.balign 8
.Lunmapped_address:
	.quad .Lunmapped

	.section .note.GNU-stack, "", @progbits
