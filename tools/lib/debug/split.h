/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the .dwo files or the .dwp package of a program that was built with split DWARF. */
#ifndef DSTRACE_DEBUG_SPLIT_H
#define DSTRACE_DEBUG_SPLIT_H

#include "base/table.h"
#include "debug/stale.h"

#define DWO_MEMBER_SIZE sizeof("dwo-0123456789abcdef")

struct dwo {
	struct debug_file file;
	char member[DWO_MEMBER_SIZE]; /* its name in the cache and in archives */
};

/* It starts as all zeros, but for the first three. */
struct split_files {
	const struct debug_search *search;
	const struct debug_file *separate;
	struct symbol_sizes sizes;
	struct table dwos; /* by a hash of their names */
	struct debug_file package;
	bool package_is_stale; /* for some unit */
	bool has_warned;
};

bool is_skeleton(Dwarf_Die *unit);

/*
 * Finds the rest of @skeleton. Returns the file that has it: the package, or the first member of a
 * struct dwo. NULL comes with a warning, the first time.
 */
struct debug_file *split_find(struct split_files *files, Dwarf_Die *skeleton,
			      struct split_unit *unit);

void split_close(struct split_files *files);

#endif
