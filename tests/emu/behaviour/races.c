// SPDX-License-Identifier: GPL-2.0
/* Code that changes while another thread runs it. */
#include <sched.h>
#ifdef __GLIBC__
#include <dlfcn.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#endif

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

#ifdef __GLIBC__
static int faults;

THREAD(supply_the_page)
{
	char *page = map_pages(1, READ_WRITE);
	struct uffd_msg message;

	*page = (char)0xc3;
	EXPECT(read(faults, &message, sizeof(message)) > 0);
	EXPECT(!ioctl(faults, UFFDIO_COPY,
		      &(struct uffdio_copy){
			      .dst = (uintptr_t)argument, .src = (uintptr_t)page, .len = PAGE }));
	return NULL;
}

CASE(code_that_comes_on_demand)
{
	char *page = map_pages(1, READ_EXECUTE);
	struct uffdio_register missing = { .range = { (uintptr_t)page, PAGE },
					   .mode = UFFDIO_REGISTER_MODE_MISSING };
	pthread_t thread;

	faults = syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
	SHOW(faults);
	if (faults < 0)
		return;
	EXPECT(!ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	EXPECT(!ioctl(faults, UFFDIO_REGISTER, &missing));
	thread = start_thread(supply_the_page, page);
	call(page);
	join(thread);
}

static void *load_often(void *name)
{
	for (int i = 0; i < 20; i++) {
		void *library = dlopen(name, RTLD_NOW);

		EXPECT(library && !dlclose(library));
	}
	return NULL;
}

/* Each gets the addresses that the other has just had. */
CASE(libraries_that_come_and_go)
{
	pthread_t thread = start_thread(load_often, "libm.so.6");

	load_often("libresolv.so.2");
	join(thread);
}
#endif
