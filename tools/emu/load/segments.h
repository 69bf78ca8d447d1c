/* SPDX-License-Identifier: GPL-2.0 */
/* Mapping an ELF file as the kernel does for an exec. */
#ifndef DSTRACE_EMU_LOAD_SEGMENTS_H
#define DSTRACE_EMU_LOAD_SEGMENTS_H

#include "emu/program.h"

struct mapped {
	uint64_t bias;
	uint64_t entry;
	uint64_t table; /* of the segments */
	uint64_t start_code, end_code;
	uint64_t start_data, end_data;
	uint64_t end;
};

/* A movable file goes to @base, or just below if it must be aligned. With 0, the kernel chooses. */
bool map_segments(struct mapped *mapped, const struct elf_file *elf, uint64_t base);

/* A dynamic loader goes where the kernel chooses, and its alignment is ignored. */
bool map_loader(struct mapped *mapped, const struct elf_file *elf);

/* Where the program's next mapping of @fd, or of -1, would go. 0 if there is no room. */
uint64_t find_room(bool wide, uint64_t size, int fd);

#endif
