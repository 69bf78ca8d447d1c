/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Traces that others recorded, and their code. X.addr is an array of page addresses, and entry i
 * belongs to page i of X.dump. An entry with low bits set is of a page that was not mapped.
 *
 * These functions exit on an error.
 */
#ifndef BENCH_OUTSIDE_INPUT_H
#define BENCH_OUTSIDE_INPUT_H

#include <stddef.h>
#include <stdint.h>

#define PAGE 4096

struct bytes {
	uint8_t *at; /* with room for one more */
	size_t size;
};

/* Pages that are neighbours both in memory and in the dump. */
struct span {
	uint64_t address;
	uint64_t size;
	uint64_t offset;
};

struct pages {
	const char *dump_path;
	const uint8_t *dump;
	size_t dump_size;
	struct span *spans; /* by address */
	size_t count;	    /* not 0 */
	uint64_t start, end;
};

struct bytes bytes_read(const char *path);

/* @stem is the X of the two files. */
struct pages pages_open(const char *stem);

/* NULL if the page of @address is not among them. */
const uint8_t *pages_find(const struct pages *pages, uint64_t address);

#endif
