/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The translator shares a process with the program, so the program's dynamic loader is not for it.
 * This does that job ahead: it joins the translator and libZydis into bytes that run at one
 * address.
 */
#ifndef DSTRACE_EMU_IMAGE_LINK_H
#define DSTRACE_EMU_IMAGE_LINK_H

#include <libelf.h>

#include "emu/files.h"

struct image_part {
	const char *path;
	int fd;
	Elf *elf;
	size_t offset; /* in the image */
	size_t size;
	const Elf64_Sym *symbols;
	size_t symbol_count;
	size_t names; /* the section */
};

struct image {
	uint64_t base;
	uint64_t entry;
	char *bytes; /* the first page is spare, for headers; so is the last, for the translator */
	size_t size;
	size_t filled; /* all is zero from here on */
	struct emu_files files;
	struct image_part parts[2];
};

/* After a failure there is nothing to free. */
int image_link(struct image *image, uint64_t base, struct dstrace_error *error);
void image_free(struct image *image);

/* The address of a symbol that has default visibility, or 0. */
uint64_t image_symbol(const struct image *image, const char *name);

#endif
