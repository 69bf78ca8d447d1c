// SPDX-License-Identifier: GPL-2.0
/*
 * movecode [emulated]: changes what is mapped in many ways, and calls into each place. Before each
 * call it prints the address, and the function that is there or "null".
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define PAGE	 4096L
#define PLACE(n) ((char *)0x20000000 + (n)*16 * PAGE)

/* Each has a page of its own, and they differ in their branches. */
extern const char first[], second[], __executable_start[];
__asm__(".pushsection .text.pages, \"ax\"\n"
	".balign 4096; .type first, @function; first: ret; .size first, . - first\n"
	".balign 4096; .type second, @function; second: nop; nop; ret; .size second, . - second\n"
	".balign 4096; .popsection");

static int program;
static sigjmp_buf after_fault;
static pthread_barrier_t turn;

static char *must(void *place)
{
	if (place == MAP_FAILED)
		err(1, "cannot map");
	return place;
}

static char *map(char *place, const char *function)
{
	return must(mmap(place, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, program,
			 function - __executable_start));
}

static char *move(char *from, char *to, int flags)
{
	return must(mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED | flags, to));
}

static void on_fault(int signal)
{
	siglongjmp(after_fault, signal);
}

static void call(char *place, const char *name)
{
	printf("%p %s\n", place, name);
	if (!sigsetjmp(after_fault, 1))
		((void (*)(void))place)();
}

static void *call_twice(void *place)
{
	call(place, "first");
	pthread_barrier_wait(&turn);
	pthread_barrier_wait(&turn);
	call(place, "second");
	return NULL;
}

static void replace_under_a_sleeping_thread(char *place)
{
	pthread_t thread;

	pthread_barrier_init(&turn, NULL, 2);
	pthread_create(&thread, NULL, call_twice, map(place, first));
	pthread_barrier_wait(&turn);
	map(place, second);
	pthread_barrier_wait(&turn);
	pthread_join(thread, NULL);
}

static int map_second(void *place)
{
	return !map(place, second);
}

static void replace_from_another_process(char *place)
{
	static char stack[16 * PAGE] __attribute__((aligned(16)));

	call(map(place, first), "first");
	waitpid(clone(map_second, stack + sizeof(stack), CLONE_VM | SIGCHLD, place), NULL, 0);
	call(place, "second");
}

int main(int argc, char **argv __attribute__((unused)))
{
	program = open("/proc/self/exe", O_RDONLY);
	signal(SIGSEGV, on_fault);

	call(map(PLACE(0), first), "first");
	call(map(PLACE(1), second), "second");
	call(move(PLACE(1), PLACE(0), 0), "second");
	call(PLACE(1), "null");

	call(must(mremap(map(PLACE(2), first), PAGE, 2 * PAGE, 0)) + PAGE, "second");
	must(mremap(PLACE(2), 2 * PAGE, PAGE, 0));
	call(PLACE(2), "first");
	call(PLACE(2) + PAGE, "null");

	munmap(map(PLACE(3), first), PAGE);
	call(PLACE(3), "null");
	call(must(mmap(map(PLACE(4), first), PAGE, PROT_READ,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)),
	     "null");
	replace_under_a_sleeping_thread(PLACE(5));

	/* QEMU has neither. */
	if (argc > 1)
		return 0;
	call(move(map(PLACE(6), first), PLACE(7), MREMAP_DONTUNMAP), "first");
	call(PLACE(6), "first");
	replace_from_another_process(PLACE(8));
	return 0;
}
