/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reading the instructions of one stub, in any form that a linker writes. */
#ifndef DSTRACE_PLT_STUB_CODE_H
#define DSTRACE_PLT_STUB_CODE_H

#include <stdbool.h>
#include <stdint.h>

/* A section or a segment of code. */
struct code_area {
	uint64_t start, end;
	const uint8_t *bytes;
	bool is_32_bit;
};

struct stub_code {
	uint64_t start;
	uint64_t last; /* the end of its last instruction */
	uint64_t end;  /* and of the padding after that */
	/* Where it reads its target from. 0 in a lazy stub, which only passes on a number. */
	uint64_t slot;
	uint64_t shared; /* where its direct branches lead, the lowest; or 0 */
};

/* False if no stub begins at @address. @ebx is what that register holds in 32-bit code. */
bool stub_code_read(const struct code_area *area, uint64_t address, uint64_t ebx,
		    struct stub_code *stub);

#endif
