/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What the kernel would run for an exec, worked out ahead, since the translator loads it instead.
 * This is also compiled into the translator; see pool.h.
 */
#ifndef DSTRACE_EMU_PROGRAM_H
#define DSTRACE_EMU_PROGRAM_H

#include <elf.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The kernel's limits. */
#define MAX_SCRIPTS	 5
#define SCRIPT_LINE_SIZE 256

#define MAX_SEGMENTS 128

/* The headers of a program or of its dynamic loader. Those of a 32-bit one are widened. */
struct elf_file {
	int fd;
	bool wide;
	bool movable;
	uint64_t entry;
	uint64_t table; /* the offset of @segments in the file */
	size_t count;
	Elf64_Phdr segments[MAX_SEGMENTS];
};

/* False unless it is for x86, and can be mapped. */
bool elf_read(struct elf_file *elf, int fd);

/* The first segment of @type, or NULL. */
const Elf64_Phdr *elf_segment(const struct elf_file *elf, uint32_t type);

/* Opens and reads the dynamic loader. If @program names none, it succeeds with @loader->fd at -1.
 */
bool elf_open_loader(struct elf_file *loader, const struct elf_file *program);

enum program_kind {
	PROGRAM_UNKNOWN, /* the kernel will refuse it, unless binfmt_misc knows it */
	PROGRAM_UNREADABLE,
	PROGRAM_PRIVILEGED,
	PROGRAM_LOADABLE,
};

/* The arguments that #! lines put before the script's path. They end where @text ends. */
struct script_words {
	uint32_t count;
	uint32_t size;
	char text[(MAX_SCRIPTS + 1) * SCRIPT_LINE_SIZE];
};

static inline const char *script_words_start(const struct script_words *words)
{
	return words->text + sizeof(words->text) - words->size;
}

struct program {
	int fd; /* of the ELF file, if it is loadable; an exec leaves it open */
	struct script_words words;
};

/* @folder and @path are as for openat(). */
enum program_kind program_examine(struct program *program, int folder, const char *path);

#endif
