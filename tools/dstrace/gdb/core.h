/* SPDX-License-Identifier: GPL-2.0 */
/* The memory and the registers in a core file. */
#ifndef GDB_CORE_H
#define GDB_CORE_H

#include <gelf.h>
#include <stdbool.h>
#include <sys/types.h>

#include "history/must.h"

struct core_range {
	uint64_t start;
	uint64_t size;
	uint64_t offset;
};

struct core_thread {
	pid_t tid;
	const uint8_t *general; /* a struct user_regs_struct of the program's width */
	const uint8_t *fxsave;	/* or NULL */
};

/* It starts as all zeros, and is then empty. */
struct core {
	int fd;
	Elf *elf;
	bool is_32_bit;
	LIST(struct core_range) ranges;
	LIST(struct core_thread) threads;
};

/* False after a message. */
bool core_open(struct core *core, const char *path);

/* Or NULL. */
const struct core_thread *core_thread(const struct core *core, pid_t tid);

size_t core_read(const struct core *core, uint64_t address, void *bytes, size_t size);

#endif
