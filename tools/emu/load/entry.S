/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel starts the image. The stack that it made is about to be rebuilt, so we leave it. */

#define STACK_SIZE (64 << 10)

	.text
	.globl	emu_entry
	.type	emu_entry, @function
emu_entry:
	mov	%rsp, %rdi
	lea	stack + STACK_SIZE(%rip), %rsp
	call	load_program
	.size	emu_entry, . - emu_entry

/* The kernel places a mapping as for a 32-bit program only if a 32-bit system call asks. */
	.globl	reserve_low, reserve_low_return
	.hidden	reserve_low, reserve_low_return
	.type	reserve_low, @function
reserve_low:
	push	%rbx
	push	%rbp
	mov	$192, %eax	/* mmap2 */
	xor	%ebx, %ebx
	mov	%edi, %ecx
	mov	%esi, %edi
	xor	%edx, %edx	/* PROT_NONE */
	mov	$2, %esi	/* MAP_PRIVATE */
	test	%edi, %edi
	jns	1f
	or	$0x20, %esi	/* MAP_ANONYMOUS */
1:	xor	%ebp, %ebp
	int	$0x80
reserve_low_return:
	pop	%rbp
	pop	%rbx
	ret
	.size	reserve_low, . - reserve_low

	.bss
	.balign	16
stack:	.skip	STACK_SIZE

	.section .note.GNU-stack, "", @progbits
