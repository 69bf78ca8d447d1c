/* SPDX-License-Identifier: GPL-2.0 */
/* A new program's address space: everything that the kernel would have put there, and where. */
#ifndef DSTRACE_EMU_LOAD_LAYOUT_H
#define DSTRACE_EMU_LOAD_LAYOUT_H

#include "load/segments.h"
#include "load/stack.h"

struct layout {
	struct stack stack;
	struct mapped program;
	uint64_t entry;
	uint64_t heap;
	uint64_t vdso; /* the 64-bit one, or 0 */
};

/* Maps the program and its loader, and plans the stack. It sets space.wide. @old is left whole. */
bool layout_map(struct layout *layout, const struct stack *old, const struct handover *handover);

/* Tells the kernel, for brk(), /proc and core dumps. Only the privileged can name the file @fd. */
bool layout_announce(const struct layout *layout, int fd);

/* Writes the stack, after which the program can no longer be executed natively. */
void layout_finish(const struct layout *layout, const struct stack *old,
		   const struct handover *handover);

#endif
