// SPDX-License-Identifier: GPL-2.0
/*
 * Filters --format raw into a form that depends on neither thread ids nor scheduling: each
 * thread's lines without its id, and the threads in the order of their text. Lines with an end
 * of 0x0 go, unless they betray a kernel address. Static C, because the guest is slow.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 1024

static struct thread {
	long tid;
	FILE *lines;
	char *text;
	size_t length;
} threads[MAX_THREADS];
static size_t count;

static FILE *lines_of(long tid)
{
	struct thread *thread;

	for (thread = threads; thread < threads + count; thread++) {
		if (thread->tid == tid)
			return thread->lines;
	}
	if (count++ == MAX_THREADS)
		errx(1, "more than %d threads", MAX_THREADS);
	thread->tid = tid;
	thread->lines = open_memstream(&thread->text, &thread->length);
	if (!thread->lines)
		err(1, "open_memstream");
	return thread->lines;
}

static bool crosses_rings(const char *ends)
{
	size_t length = strlen(ends);

	if (length >= strlen(" 0x0 0xffffffff81000000\n"))
		return false;
	return !strncmp(ends, " 0x0 ", 5) || (length > 5 && !strcmp(ends + length - 5, " 0x0\n"));
}

static int compare_text(const void *a, const void *b)
{
	return strcmp(((const struct thread *)a)->text, ((const struct thread *)b)->text);
}

int main(void)
{
	char line[128], *rest;

	while (fgets_unlocked(line, sizeof(line), stdin)) {
		long tid = strtol(line, &rest, 10);

		if (*rest != ' ')
			errx(1, "not the raw format: %s", line);
		if (!crosses_rings(rest))
			fputs_unlocked(rest + 1, lines_of(tid));
	}
	for (size_t i = 0; i < count; i++) {
		if (fclose(threads[i].lines))
			err(1, "cannot keep thread %ld", threads[i].tid);
	}
	qsort(threads, count, sizeof(threads[0]), compare_text);
	for (size_t i = 0; i < count; i++)
		printf("thread\n%s", threads[i].text);
	return fclose(stdout) != 0;
}
