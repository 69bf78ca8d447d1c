/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Tables from addresses to functions, and the sources that fill them. */
#ifndef DSTRACE_SYMBOLS_FUNCTIONS_H
#define DSTRACE_SYMBOLS_FUNCTIONS_H

#include "model/machine.h"

/* Go's names have dots, so main.cold is no part of main. */
#define UNIT_OF_GO UINT32_MAX

struct function {
	uint64_t start;
	uint64_t end;
	const char *name;
	bool sized;    /* if not, @end is only a bound, and the next function may end it */
	uint8_t rank;  /* among the names of one address, the lowest is used */
	uint32_t line; /* of a JIT's map, in which later lines outdate earlier ones */
	uint32_t unit; /* equal among the static functions of one source file; else 0 */
	bool is_ifunc;
	bool is_stub;

	/* See split.h. */
	bool is_part;
	bool whole_in_doubt; /* @whole has the right name, but so have others */
	uint64_t whole;	     /* the start of the function that it is a part of */
};

/* It starts as all zeros. */
struct functions {
	ARRAY(struct function) list;
	struct arena names;
	bool of_data; /* functions_add_symbols() takes variables instead */
};

/* Those that return bool fail only for lack of memory. */

/* Copies @length bytes of the name. @function.rank is 0 for a global name and 1 for a local. */
bool functions_add(struct functions *functions, struct function function, size_t length);

/* Makes the table ready for functions_find(). */
void functions_sort(struct functions *functions);

const struct function *functions_find(const struct functions *functions, uint64_t address);
void functions_free(struct functions *functions);

bool functions_add_symbols(struct functions *functions, Elf *elf);

#endif
