/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Code that the kernel loads or generates: BPF programs, trampolines, modules. It soon uses an
 * address again, so each change ends an era, and an address is named as its era has it.
 */
#ifndef DSTRACE_MODEL_KERNEL_CODE_H
#define DSTRACE_MODEL_KERNEL_CODE_H

#include "model/machine.h"

/* When a change came. */
enum kernel_timing {
	KERNEL_DATED,	/* at its position */
	KERNEL_EARLY,	/* before the kernel's symbols had all been saved, so it holds throughout */
	KERNEL_UNDATED, /* the trace has no order with it, so a disputed address has no name */
};

/* These return false if there is no memory, or a limit is reached. */

/* New code that has no name. */
bool kernel_code_load(struct machine *machine, uint64_t position, enum kernel_timing timing,
		      uint64_t start, uint64_t end);

bool kernel_code_name(struct machine *machine, uint64_t position, enum kernel_timing timing,
		      uint64_t start, uint64_t end, const char *name);

/* The code at @start is about to go. It keeps its name until other code takes its place. */
void kernel_code_retire(struct machine *machine, uint64_t start);

/* Changes were lost, so no generated code is known from here on. */
bool kernel_code_forget(struct machine *machine, uint64_t position);

/* A space like @space, which also tells the era of @position. False if there is no memory. */
bool kernel_code_date(struct machine *machine, uint64_t position,
		      const struct dstrace_space **space);

/* The kernel's mappings for @space, which is replaced with that of the process alone. */
const struct dstrace_space *kernel_code_space(const struct machine *machine,
					      const struct dstrace_space **space);

#endif
