// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"

static int open_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(1, "cannot open %s", path);
	if (!status.st_size)
		errx(1, "%s is empty", path);
	*size = status.st_size;
	return fd;
}

struct bytes bytes_read(const char *path)
{
	struct bytes bytes;
	int fd = open_file(path, &bytes.size);

	bytes.at = malloc(bytes.size + 1);
	if (!bytes.at)
		errx(1, "out of memory");
	for (size_t done = 0; done < bytes.size;) {
		ssize_t count = read(fd, bytes.at + done, bytes.size - done);

		if (count <= 0)
			err(1, "cannot read %s", path);
		done += count;
	}
	close(fd);
	return bytes;
}

static const void *map_file(const char *path, size_t *size)
{
	int fd = open_file(path, size);
	const void *bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		err(1, "cannot map %s", path);
	close(fd);
	return bytes;
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->offset < b->offset ? -1 : a->offset > b->offset;
}

/* Of a page that is listed twice, the first copy counts. */
static void join_neighbours(struct pages *pages)
{
	struct span *last = pages->spans;

	qsort(pages->spans, pages->count, sizeof(*last), compare_spans);
	for (const struct span *span = last + 1; span < pages->spans + pages->count; span++) {
		uint64_t distance = span->address - last->address;

		if (distance == last->size && span->offset == last->offset + last->size)
			last->size += PAGE;
		else if (distance >= last->size)
			*++last = *span;
	}
	pages->count = last + 1 - pages->spans;
	pages->start = pages->spans->address;
	pages->end = last->address + last->size;
}

struct pages pages_open(const char *stem)
{
	struct pages pages = { 0 };
	char *list_path, *dump_path;
	const uint64_t *list;
	size_t size, count;

	if (asprintf(&list_path, "%s.addr", stem) < 0 || asprintf(&dump_path, "%s.dump", stem) < 0)
		errx(1, "out of memory");
	list = map_file(list_path, &size);
	count = size / sizeof(*list);
	pages.dump_path = dump_path;
	pages.dump = map_file(dump_path, &pages.dump_size);
	pages.spans = calloc(count + 1, sizeof(*pages.spans));
	if (!pages.spans)
		errx(1, "out of memory");
	for (size_t i = 0; i < count; i++) {
		if (list[i] % PAGE)
			continue;
		if (i >= pages.dump_size / PAGE)
			errx(1, "%s has fewer pages than %s lists", dump_path, list_path);
		pages.spans[pages.count++] = (struct span){ list[i], PAGE, i * PAGE };
	}
	if (!pages.count)
		errx(1, "%s lists no mapped page", list_path);
	join_neighbours(&pages);
	free(list_path);
	return pages;
}

static int compare_with_span(const void *key, const void *element)
{
	const struct span *span = element;
	const uint64_t *address = key;

	return *address < span->address ? -1 : *address - span->address >= span->size;
}

const uint8_t *pages_find(const struct pages *pages, uint64_t address)
{
	const struct span *span =
		bsearch(&address, pages->spans, pages->count, sizeof(*span), compare_with_span);

	return span ? pages->dump + span->offset + (address - span->address) / PAGE * PAGE : NULL;
}
