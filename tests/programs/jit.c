// SPDX-License-Identifier: GPL-2.0
/* Runs code that it has written, in each way that a JIT does, and leaves none of it behind. */
#include "bare.h"

#define PAGE	     4096
#define READ_WRITE   3
#define READ_EXECUTE 5
#define EVERYTHING   7

/* The first page may be part of the program's file. */
static unsigned char pages[4][PAGE] __attribute__((aligned(PAGE)));

/* A loop of five rounds, after so many NOPs. */
static void compile(volatile unsigned char *code, int padding)
{
	static const unsigned char loop[] = { 0xb9, 5, 0, 0, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };

	while (padding--)
		*code++ = 0x90;
	for (unsigned long i = 0; i < sizeof(loop); i++)
		*code++ = loop[i];
}

static void run_page(int page, int padding, int while_writing, int while_running)
{
	sys(__NR_mprotect, (long)pages[page], PAGE, while_writing, 0);
	compile(pages[page], padding);
	if (while_running != while_writing)
		sys(__NR_mprotect, (long)pages[page], PAGE, while_running, 0);
	((void (*)(void))pages[page])();
}

int run(int argc __attribute__((unused)), char **argv __attribute__((unused)))
{
	run_page(1, 0, READ_WRITE, READ_EXECUTE);
	run_page(1, 3, READ_WRITE, READ_EXECUTE);
	run_page(2, 5, EVERYTHING, EVERYTHING);
	sys(__NR_munmap, (long)pages[2], PAGE, 0, 0);
	run_page(3, 7, EVERYTHING, EVERYTHING);
	return 0;
}
