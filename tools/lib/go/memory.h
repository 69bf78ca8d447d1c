/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The memory of a program as the loader leaves it, at the addresses that the file has. */
#ifndef DSTRACE_GO_MEMORY_H
#define DSTRACE_GO_MEMORY_H

#include <libelf.h>
#include <stdint.h>

#include "base/array.h"

/* Empty where there is nothing. */
struct go_bytes {
	const uint8_t *at;
	uint64_t size;
};

struct go_segment {
	uint64_t address;
	struct go_bytes bytes;
	uint8_t *relocated; /* of a writable one: the copy that @bytes are in */
	bool executable;
};

/* It starts as all zeros. */
struct go_memory {
	ARRAY(struct go_segment) segments;
	unsigned int word; /* the size of a pointer */
};

/* False if there is no memory. */
bool go_memory_open(struct go_memory *memory, Elf *elf);
void go_memory_close(struct go_memory *memory);

/* NULL if the file has nothing for @address. */
const struct go_segment *go_segment_at(const struct go_memory *memory, uint64_t address);

/* From @address to the end of its segment. */
struct go_bytes go_bytes_at(const struct go_memory *memory, uint64_t address);

static inline struct go_bytes go_skip(struct go_bytes bytes, uint64_t count)
{
	return count < bytes.size ? (struct go_bytes){ bytes.at + count, bytes.size - count }
				  : (struct go_bytes){ 0 };
}

/* A number of @size bytes, or 0 past the end. */
static inline uint64_t go_number(struct go_bytes bytes, uint64_t offset, unsigned int size)
{
	uint64_t number = 0;

	if (offset < bytes.size && size <= bytes.size - offset)
		__builtin_memcpy(&number, bytes.at + offset, size);
	return number;
}

#endif
