// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "go/output.h"

/* Offsets in DWARF have 32 bits. */
#define LARGEST (1U << 30)

void output_bytes(struct output *output, const void *bytes, size_t size)
{
	if (size > output->room - output->size) {
		size_t room = 2 * (output->size + size);
		uint8_t *at =
			size < LARGEST && output->size < LARGEST ? realloc(output->at, room) : NULL;

		if (!at) {
			output->no_memory = true;
			return;
		}
		output->at = at;
		output->room = room;
	}
	if (size)
		memcpy(output->at + output->size, bytes, size);
	output->size += size;
}

void output_number(struct output *output, uint64_t number, size_t size)
{
	output_bytes(output, &number, size);
}

void output_uleb(struct output *output, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		output_number(output, number | 0x80, 1);
	output_number(output, number, 1);
}

void output_sleb(struct output *output, int64_t number)
{
	for (; number >= 0x40 || number < -0x40; number >>= 7)
		output_number(output, number | 0x80, 1);
	output_number(output, number & 0x7f, 1);
}

void output_move(struct output *output, struct output *other)
{
	output_bytes(output, other->at, other->size);
	output->no_memory |= other->no_memory;
	other->size = 0;
}
