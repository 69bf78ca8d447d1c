// SPDX-License-Identifier: GPL-2.0
/* The shortest trace: its first instruction is its only branch. */
__asm__(".text\n"
	".globl _start\n"
	".type _start, @function\n"
	"_start:\n"
	"	jmp 1f\n"
	"	ud2\n"
#ifdef __x86_64__
	"1:	xor %edi, %edi\n"
	"	mov $60, %eax\n" /* exit */
	"	syscall\n"
#else
	"1:	xor %ebx, %ebx\n"
	"	mov $1, %eax\n"
	"	int $0x80\n"
#endif
	".size _start, . - _start\n");
