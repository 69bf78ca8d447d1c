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

	.bss
	.balign	16
stack:	.skip	STACK_SIZE

	.section .note.GNU-stack, "", @progbits
