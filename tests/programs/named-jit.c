// SPDX-License-Identifier: GPL-2.0
/*
 * named-jit map|dump NAME: generates a function, names it in /tmp/perf-PID.map or in a jitdump, and
 * calls it 100 times. Then it prints its process id, and waits for a byte or the end of its input.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

static void name_in_map(const char *code, const char *name)
{
	char path[32];
	int fd;

	(void)snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	if (dprintf(fd, "%p 1 %s\n", (const void *)code, name) < 0)
		err(1, "%s", path);
}

/* The function is loaded at another address, and then moved. */
static void name_in_dump(const char *code, const char *name)
{
	uint64_t at = (uintptr_t)code, before = at + 64, length = strlen(name) + 1;
	uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 62, 0, getpid() };
	uint64_t load[] = { (56 + length + 1) << 32, 1, 0, before, before, 1, 7 };
	uint64_t move[] = { 64ULL << 32 | 1, 2, 0, at, before, at, 1, 7 };
	char path[32];
	int fd;

	(void)snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
	if (write(fd, header, sizeof(header)) < 0 ||
	    mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED ||
	    write(fd, load, sizeof(load)) < 0 || write(fd, name, length) < 0 ||
	    write(fd, code, 1) < 0 || write(fd, move, sizeof(move)) < 0)
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char byte;

	if (argc != 3 || code == MAP_FAILED)
		errx(2, "usage: named-jit map|dump NAME");
	*code = '\xc3';
	if (mprotect(code, PAGE, PROT_READ | PROT_EXEC))
		err(1, "mprotect");
	(strcmp(argv[1], "map") != 0 ? name_in_dump : name_in_map)(code, argv[2]);
	for (int i = 0; i < 100; i++)
		((void (*)(void))code)();
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	return read(STDIN_FILENO, &byte, 1) < 0;
}
