/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The file into which dwz has moved what the debug information of several programs shares. */
#ifndef DSTRACE_DEBUG_SHARED_H
#define DSTRACE_DEBUG_SHARED_H

#include "debug/search.h"
#include "debug/view.h"

/* It starts as all zeros. */
struct shared {
	struct debug_file file;
	struct view view;
};

/*
 * Finds the one that @holder names, if any, and warns if it cannot. @holder has the DWARF of
 * @program: it is that, or the Elf of @separate.
 */
void shared_open(struct shared *shared, Elf *holder, Elf *program,
		 const struct debug_file *separate, const struct debug_search *search);

static inline bool shared_is_missing(const struct shared *shared)
{
	return shared->view.dwarf && !shared->file.elf;
}

void shared_close(struct shared *shared);

#endif
