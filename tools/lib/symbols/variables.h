/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The variables of the programs and libraries that a trace has mapped. */
#ifndef DSTRACE_SYMBOLS_VARIABLES_H
#define DSTRACE_SYMBOLS_VARIABLES_H

#include "model/machine.h"

struct variable {
	const struct object *object;
	const char *name;
	uint64_t offset;  /* into the variable */
	uint64_t address; /* the same place, by the file's own addresses */
};

/*
 * @files starts as all zeros, and remembers what has been read. Returns 1 with
 * @found filled in, 0 if no variable is at @address, or -ENOMEM.
 */
int variables_find(struct table *files, const struct machine *machine,
		   const struct dstrace_space *space, uint64_t address, struct variable *found);

void variables_free(struct table *files);

#endif
