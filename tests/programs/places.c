// SPDX-License-Identifier: GPL-2.0
/* places [wait]: stores to each kind of memory. With "wait" it prints a line and reads a byte
 * first. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE   4096
#define STORES 500

char in_data[16] = "initialised";
char in_bss[0x20000];

static __attribute__((noipa)) void store_to(volatile char *place)
{
	for (int i = 0; i < STORES; i++)
		*place = 1;
}

int main(int argc, char **argv __attribute__((unused)))
{
	int fd = open("mapped-file", O_RDWR | O_CREAT, 0600);
	char *file = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE, fd, 0);
	char *anonymous = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *heap = sbrk(PAGE), on_stack;

	if (ftruncate(fd, PAGE) || file == MAP_FAILED || anonymous == MAP_FAILED)
		return EXIT_FAILURE;
	if (argc > 1 && (puts("waiting") < 0 || fflush(stdout) || getchar() == EOF))
		return EXIT_FAILURE;
	store_to(&in_data[8]);
	store_to(&in_bss[0x10000]);
	store_to(&on_stack);
	store_to(heap);
	store_to(anonymous);
	store_to(file);
	return EXIT_SUCCESS;
}
