// SPDX-License-Identifier: GPL-2.0
/*
 * rewrite WAY: a stub jumps to first() 30 times, to second() 10 times, and to first() 20 times
 * more. Between those the stub is patched, in one of the ways that a program has.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE	   4096
#define HUGE_PAGE  (2 << 20)
#define EVERYTHING (PROT_READ | PROT_WRITE | PROT_EXEC)
#define JUMP_SIZE  5

typedef void function_t(void);

/* On a page of its own, in the program's file. */
__asm__(".text\n"
	".balign 4096\n"
	"in_text: .byte 0xe9\n"
	"	.long first - in_text - 5\n"
	".balign 4096\n");
extern unsigned char in_text[];

static volatile int calls;
static unsigned char *stub, *alias;
static unsigned char jump[JUMP_SIZE];
static int file;

static __attribute__((noinline, used)) void first(void)
{
	calls++;
}

static __attribute__((noinline, used)) void second(void)
{
	calls--;
}

static unsigned char *map(size_t size, int protection, int flags, int fd)
{
	static uintptr_t near;
	void *memory;

	/* Within reach of a direct jump. */
	near = (near ?: (uintptr_t)first & -(uintptr_t)HUGE_PAGE) + 64 * (uintptr_t)HUGE_PAGE;
	memory = mmap((void *)near, size, protection, flags | MAP_FIXED_NOREPLACE, fd, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void protect(int protection)
{
	if (mprotect((void *)((uintptr_t)stub & -PAGE), PAGE, protection))
		err(1, "mprotect");
}

static void make_anonymous(void)
{
	alias = stub = map(2 * PAGE, EVERYTHING, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static void make_straddling(void)
{
	make_anonymous();
	alias = stub += PAGE - 3;
}

/* khugepaged is kept away, since what runs while it moves a page is a gap. */
static void make_huge(void)
{
	stub = map(HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	madvise(stub, HUGE_PAGE, MADV_HUGEPAGE);
	*stub = 1;
	madvise(stub, HUGE_PAGE, MADV_NOHUGEPAGE);
	mprotect(stub, HUGE_PAGE, EVERYTHING);
	alias = stub += 9 * PAGE;
}

static void make_twice(void)
{
	file = memfd_create("code", 0);
	if (file < 0 || ftruncate(file, PAGE))
		err(1, "memfd");
	alias = map(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file);
	*alias = 1;
	stub = map(PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file);
}

static void use_text(void)
{
	alias = stub = in_text;
}

static void open_text(void)
{
	use_text();
	protect(EVERYTHING);
}

static void store(void)
{
	for (int i = 0; i < JUMP_SIZE; i++)
		((volatile unsigned char *)alias)[i] = jump[i];
}

static void store_whole(void)
{
	*(volatile unsigned char *)alias = *jump;
	__asm__ volatile("mov %1, (%0)" : : "r"(alias + 1), "r"(*(int32_t *)(jump + 1)) : "memory");
}

/* More stores than the module follows one by one. */
static void store_often(void)
{
	for (int i = 0; i < 60; i++)
		store();
}

static void store_while_data(void)
{
	protect(PROT_READ | PROT_WRITE);
	store();
	protect(PROT_READ | PROT_EXEC);
}

static void store_while_open(void)
{
	protect(EVERYTHING);
	store();
	protect(PROT_READ | PROT_EXEC);
}

static void *store_and_return(void *unused)
{
	store();
	return unused;
}

static void store_in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, store_and_return, NULL);
	pthread_join(thread, NULL);
}

static void store_in_child(void)
{
	if (!fork()) {
		store();
		_exit(0);
	}
	wait(NULL);
}

static void read_from_pipe(void)
{
	int ends[2];

	if (pipe(ends) || write(ends[1], jump, JUMP_SIZE) < 0 || read(ends[0], stub, JUMP_SIZE) < 0)
		err(1, "pipe");
}

static void write_to_file(void)
{
	if (pwrite(file, jump, JUMP_SIZE, 0) < 0)
		err(1, "pwrite");
}

static void poke_as_debugger(void)
{
	pid_t parent = getpid();
	long word = 0;

	memcpy(&word, jump, JUMP_SIZE);
	if (!fork()) {
		_exit(ptrace(PTRACE_SEIZE, parent, NULL, NULL) ||
		      ptrace(PTRACE_INTERRUPT, parent, NULL, NULL) ||
		      waitpid(parent, NULL, 0) < 0 || ptrace(PTRACE_POKETEXT, parent, stub, word));
	}
	wait(NULL);
}

/* Some kernels let only a debugger do this. */
static void poke(void)
{
	if (pwrite(open("/proc/self/mem", O_RDWR), jump, JUMP_SIZE, (uintptr_t)stub) < 0)
		poke_as_debugger();
}

/* The file has the jump to first(). */
static void poke_or_discard(void)
{
	if (stub + JUMP_SIZE + *(int32_t *)(jump + 1) == (unsigned char *)first)
		madvise(stub, PAGE, MADV_DONTNEED);
	else
		poke();
}

static const struct way {
	const char *name;
	function_t *make, *patch;
} ways[] = {
	{ "store", make_anonymous, store },
	{ "straddle", make_straddling, store_whole },
	{ "huge", make_huge, store },
	{ "often", make_anonymous, store_often },
	{ "flip", make_anonymous, store_while_data },
	{ "thread", make_anonymous, store_in_thread },
	{ "read", make_anonymous, read_from_pipe },
	{ "alias", make_twice, store },
	{ "child", make_twice, store_in_child },
	{ "write", make_twice, write_to_file },
	{ "text", open_text, store },
	{ "relocate", use_text, store_while_data },
	{ "hotpatch", use_text, store_while_open },
	{ "poke", use_text, poke },
	{ "discard", use_text, poke_or_discard },
	{ "debugger", use_text, poke_as_debugger },
};

static void aim(const struct way *way, function_t *target)
{
	int32_t distance = (unsigned char *)target - (stub + JUMP_SIZE);

	*jump = 0xe9;
	memcpy(jump + 1, &distance, sizeof(distance));
	way->patch();
}

static void call(int times)
{
	while (times--)
		((function_t *)stub)();
}

static const struct way *find_way(const char *name)
{
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(name, ways[i].name))
			return &ways[i];
	}
	errx(2, "there is no way '%s'", name);
}

/* After "wait" it waits for input once the first stub is there; after "fork" a child goes on. */
int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const char *mode =
			!strcmp(argv[i], "wait") || !strcmp(argv[i], "fork") ? argv[i++] : "";
		const struct way *way = find_way(argv[i] ?: "");

		way->make();
		aim(way, first);
		if (*mode == 'w' && (puts("ready") < 0 || fflush(stdout) || getchar() < 0))
			return 1;
		if (*mode == 'f' && fork())
			return wait(NULL) < 0;
		call(30);
		aim(way, second);
		call(10);
		aim(way, first);
		call(20);
	}
	return 0;
}
