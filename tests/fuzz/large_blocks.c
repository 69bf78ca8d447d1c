// SPDX-License-Identifier: GPL-2.0
/*
 * The PT decoder asks calloc() for megabytes, of which a small input touches a few pages. ASan
 * would write the shadow of them all, which takes longer than the input. So the linker sends the
 * calls here, and such a block is mapped, with a guard page at its end, until it is freed.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "fuzzer.h"
#include "large_blocks.h"

#define SMALLEST (128 << 10)
#define LARGEST	 (32 << 20) /* libFuzzer's limit sees the rest */
#define PAGE	 ((size_t)4096)
#define MOST	 32

void *real_calloc(size_t count, size_t each) __asm__("__real_calloc");
void real_free(void *block) __asm__("__real_free");
void *wrap_calloc(size_t count, size_t each) __asm__("__wrap_calloc");
void wrap_free(void *block) __asm__("__wrap_free");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct large {
	char *start;
	size_t length; /* without the guard */
} mapped[MOST];
static size_t in_use;

void *wrap_calloc(size_t count, size_t each)
{
	struct large large;
	size_t size;

	if (__builtin_mul_overflow(count, each, &size) || size < SMALLEST || size > LARGEST)
		return real_calloc(count, each);
	large.length = (size + PAGE - 1) & -PAGE;
	large.start = mmap(NULL, large.length + PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(large.start != MAP_FAILED &&
		!mprotect(large.start + large.length, PAGE, PROT_NONE));
	pthread_mutex_lock(&lock);
	REQUIRE(in_use < MOST);
	mapped[in_use++] = large;
	pthread_mutex_unlock(&lock);
	/* A size is a multiple of its alignment. */
	return large.start + large.length - size;
}

void wrap_free(void *block)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; block && i < in_use; i++) {
		if ((uintptr_t)block - (uintptr_t)mapped[i].start < mapped[i].length) {
			munmap(mapped[i].start, mapped[i].length + PAGE);
			mapped[i] = mapped[--in_use];
			block = NULL;
		}
	}
	pthread_mutex_unlock(&lock);
	real_free(block);
}

size_t large_blocks_in_use(void)
{
	return in_use;
}
