// SPDX-License-Identifier: GPL-2.0
/* Makes as many system calls as its argument says. No branch takes more room in Processor Trace. */
#include <stdlib.h>
#include <sys/syscall.h>

int main(int argc, char **argv)
{
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
		long number = SYS_getppid;

#ifdef __x86_64__
		__asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11");
#else
		__asm__ volatile("int $0x80" : "+a"(number));
#endif
	}
	return 0;
}
