/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Shows libdw sections of our choice, which may come from several files, as one file. */
#ifndef DSTRACE_DEBUG_VIEW_H
#define DSTRACE_DEBUG_VIEW_H

#include <elfutils/libdw.h>

#include "debug/reader.h"

struct view_section {
	const char *name;
	struct reader bytes; /* they are not copied */
};

/* It starts as all zeros. */
struct view {
	Elf *elf;
	Dwarf *dwarf;
	uint64_t outline[128]; /* under @elf; it has room for eight sections */
};

/* Takes the class of @model. False if it fails. @view must not move until it is closed. */
bool view_open(struct view *view, Elf *model, const struct view_section *sections, size_t count);
void view_close(struct view *view);

/* A descriptor of a file in memory that has the segments of @model and @section alone; or -1. */
int view_write(Elf *model, const struct view_section *section);

#endif
