/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The slots of a GOT that hold functions, as its relocations tell of them. */
#ifndef DSTRACE_PLT_GOT_H
#define DSTRACE_PLT_GOT_H

#include <gelf.h>

#include "base/array.h"

enum slot_kind {
	SLOT_OF_PLT,  /* only a stub uses it */
	SLOT_SHARED,  /* any code may */
	SLOT_OF_IFUNC /* likewise */
};

struct got_slot {
	uint64_t address;
	enum slot_kind kind;
	const char *name;  /* lies in the file; NULL for an ifunc */
	uint64_t resolver; /* of an ifunc */
};

/* It starts as all zeros, and ends with free(slots.at). */
struct got {
	ARRAY(struct got_slot) slots;
	uint64_t base; /* DT_PLTGOT, or 0 */
};

/* False if there is no memory. */
bool got_read(struct got *got, Elf *elf);

const struct got_slot *got_find(const struct got *got, uint64_t address);

#endif
