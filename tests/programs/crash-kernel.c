// SPDX-License-Identifier: GPL-2.0
/* Loads the smallest kernel for kdump: it greets the serial port, and resets the machine. */
#include <err.h>
#include <linux/kexec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const char kernel_start[], kernel_end[];

__asm__(".pushsection .rodata\n"
	"kernel_start:\n"
	"	lea 3f(%rip), %rsi\n"
	"	mov $0x3f8, %edx\n"
	"1:	lodsb\n"
	"	out %al, %dx\n"
	"	cmpb $0, (%rsi)\n"
	"	jne 1b\n"
	"	mov $0xcf9, %edx\n"
	"	mov $6, %al\n"
	"	out %al, %dx\n"
	"2:	jmp 2b\n"
	"3:	.asciz \"the crash kernel runs\\n\"\n"
	"kernel_end:\n"
	".popsection");

static unsigned long find_reserved_memory(void)
{
	FILE *map = fopen("/proc/iomem", "r");
	char line[200];

	while (map && fgets(line, sizeof(line), map)) {
		if (strstr(line, "Crash kernel"))
			return strtoul(line, NULL, 16);
	}
	errx(1, "no memory is reserved; boot with crashkernel=16M");
}

int main(void)
{
	unsigned long address = find_reserved_memory();
	struct kexec_segment segment = { kernel_start, kernel_end - kernel_start, (void *)address,
					 4096 };

	if (syscall(SYS_kexec_load, address, 1, &segment, KEXEC_ON_CRASH))
		err(1, "kexec_load");
	return 0;
}
