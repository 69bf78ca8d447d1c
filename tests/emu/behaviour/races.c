// SPDX-License-Identifier: GPL-2.0
/* Code that changes while another thread runs it. */
#include <sched.h>

#include "case.h"

/* MOV $1, %EAX; TEST %EAX, %EAX; JNZ to the start; RET */
static const unsigned char spin[] = { 0xb8, 1, 0, 0, 0, 0x85, 0xc0, 0x75, 0xf7, 0xc3 };
static volatile int started;

THREAD(call)
{
	started = 1;
	((void (*)(void))argument)();
	return NULL;
}

static pthread_t start_spinning(char *page, int protection)
{
	pthread_t thread;

	memcpy(page, spin, sizeof(spin));
	EXPECT(!mprotect(page, PAGE, protection));
	thread = start_thread(call, page);
	while (!started)
		sched_yield();
	usleep(1000);
	return thread;
}

CASE(loop_that_is_patched)
{
	char *page = map_pages(1, READ_WRITE);
	pthread_t thread = start_spinning(page, ALL_ACCESS);

	page[1] = 0;
	join(thread);
}

CASE(loop_that_becomes_writable)
{
	char *page = map_pages(1, READ_WRITE);
	pthread_t thread = start_spinning(page, READ_EXECUTE);

	EXPECT(!mprotect(page, PAGE, ALL_ACCESS));
	page[1] = 0;
	join(thread);
}

FATAL_CASE(loop_that_is_unmapped, SIGSEGV)
{
	char *page = map_pages(1, READ_WRITE);
	pthread_t thread = start_spinning(page, READ_EXECUTE);

	EXPECT(!mprotect(page, PAGE, PROT_NONE));
	join(thread);
}
