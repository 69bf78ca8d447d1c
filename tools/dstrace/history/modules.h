/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A module is an ELF file at one load address. GDB is given all that the program ever had, so
 * that a breakpoint can be set in any. Of those that overlap, only one is listed at a time.
 */
#ifndef HISTORY_MODULES_H
#define HISTORY_MODULES_H

#include <gelf.h>

#include "programs.h"

struct module {
	uint64_t object;
	const char *recorded_path;
	const struct dstrace_space *space; /* one that has it mapped */
	uint64_t mapped_at;		   /* there */

	Elf *elf; /* NULL if its file is missing, and then nothing below is set */
	char *bytes;
	size_t size;
	GElf_Ehdr header;
	LIST(GElf_Phdr) segments;
	char *path;    /* for GDB */
	uint64_t bias; /* added to the addresses in the file */
	uint64_t start;
	uint64_t end;
	bool listed;
};

/* It starts as all zeros. */
struct modules {
	const struct program *program;
	LIST(struct module *) all;
	const struct module *executable; /* or NULL */
	bool is_32_bit;
};

void modules_gather(struct modules *modules, const struct program *program);

/* NULL unless a file that is at hand is mapped at @address. */
struct module *modules_find(struct modules *modules, const struct dstrace_space *space,
			    uint64_t address);

/* Whether GDB has @module, which may be NULL, at @address. */
bool modules_agree(const struct modules *modules, const struct module *module, uint64_t address);

/* Makes that so. */
void modules_list(struct modules *modules, struct module *module, uint64_t address);

/* Copies what no program can have changed: the read-only segments of the listed modules. */
size_t modules_read(const struct modules *modules, uint64_t address, void *bytes, size_t size);
size_t module_read(const struct module *module, uint64_t address, void *bytes, size_t size);

/* Its first segment of that @type, or NULL. */
const GElf_Phdr *module_segment(const struct module *module, uint32_t type);

/* The separate debug file of the module that GDB knows as @path, to be freed; or NULL. */
char *modules_debug_file(const struct modules *modules, const char *path);

#endif
