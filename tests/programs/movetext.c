// SPDX-License-Identifier: GPL-2.0
/*
 * movetext HOW [THEN]: moves some of its text to other memory at the same address, and calls
 * moved() there 100 times. HOW is mremap, fixed, writable, memfd, huge or huge-memfd; or other,
 * which puts other code there. THEN is overwrite, which does that afterwards; fork; or wait, for
 * input.
 */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define HUGE_PAGE (2 << 20)
#define DATA	  (PROT_READ | PROT_WRITE)
#define CODE	  (PROT_READ | PROT_EXEC)

static volatile int sum;

/* The file has a huge page for these two alone. */
__attribute__((section("moving"), aligned(HUGE_PAGE))) static void moved(int round)
{
	sum += round;
}

__attribute__((section("moving"))) static void rounds(void)
{
	for (int i = 0; i < 100; i++) {
		if (i % 2)
			sum++;
		moved(i);
	}
}

__asm__(".pushsection moving_end, \"ax\"; .balign 2 << 20; ret; .popsection");

static char *const text = (char *)moved;

static char *map(char *at, size_t size, int prot, int flags, int fd)
{
	char *memory = mmap(at, size, prot, flags | (at ? MAP_FIXED : 0), fd, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map");
	return memory;
}

static void protect(char *at, size_t size, int prot)
{
	if (mprotect(at, size, prot))
		err(1, "cannot protect");
}

static void move_to_memfd(const char *saved, size_t size, unsigned int flags)
{
	int fd = memfd_create("text", flags);
	char *writable;

	if (fd < 0 || ftruncate(fd, size))
		err(1, "cannot make a memfd");
	writable = map(NULL, size, DATA, MAP_SHARED, fd);
	memcpy(writable, saved, getpagesize());
	munmap(writable, size);
	map(text, size, CODE, MAP_SHARED, fd);
}

/* A loop of its own, where moved() was. */
static void run_other_code(void)
{
	static const char loop[] = "\xb9\x09\0\0\0\xff\xc9\x75\xfc\xc3";

	memcpy(text, loop, sizeof(loop));
	moved(0);
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "", *then = argc > 2 ? argv[2] : "";
	bool huge = !strncmp(how, "huge", strlen("huge"));
	int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
	size_t size = huge ? HUGE_PAGE : getpagesize();
	char *saved = memcpy(map(NULL, size, DATA, anonymous, -1), text, getpagesize());

	if (!strcmp(how, "mremap")) {
		protect(saved, size, CODE);
		if (mremap(saved, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) != text)
			err(1, "cannot remap");
	} else if (strstr(how, "memfd")) {
		move_to_memfd(saved, size, huge ? MFD_HUGETLB : 0);
	} else if (!strcmp(how, "writable")) {
		memcpy(map(text, size, DATA | PROT_EXEC, anonymous, -1), saved, size);
	} else if (!strcmp(how, "other")) {
		munmap(text, size);
		map(text, size, DATA | PROT_EXEC, anonymous, -1);
		run_other_code();
		return 0;
	} else {
		map(text, size, DATA, anonymous | (huge ? MAP_HUGETLB : 0), -1);
		memcpy(text, saved, getpagesize());
		protect(text, size, CODE);
	}
	if (!strcmp(then, "wait") && (puts("moved") < 0 || fflush(stdout) || getchar() < 0))
		return 1;
	if (!strcmp(then, "fork") && fork())
		return wait(NULL) < 0;
	rounds();
	if (!strcmp(then, "overwrite"))
		run_other_code();
	return 0;
}
