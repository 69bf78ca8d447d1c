/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Bytes that are being written, in the encodings of ELF and DWARF. */
#ifndef DSTRACE_GO_OUTPUT_H
#define DSTRACE_GO_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It starts as all zeros, and ends with free(at). */
struct output {
	uint8_t *at;
	size_t size;
	size_t room;
	bool no_memory; /* then what was written since is lost */
};

void output_bytes(struct output *output, const void *bytes, size_t size);
void output_number(struct output *output, uint64_t number, size_t size);
void output_uleb(struct output *output, uint64_t number);
void output_sleb(struct output *output, int64_t number);

/* Appends all of @other, and leaves that empty. */
void output_move(struct output *output, struct output *other);

#endif
