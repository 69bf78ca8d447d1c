/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the kernel would run for an exec, worked out ahead, since QEMU must be told. */
#ifndef DSTRACE_EMU_PROGRAM_H
#define DSTRACE_EMU_PROGRAM_H

#include <stddef.h>

/* The kernel's limits. */
#define MAX_SCRIPTS	 5
#define SCRIPT_LINE_SIZE 256

enum program_kind {
	PROGRAM_OTHER, /* it is for the kernel to run, or to refuse */
	PROGRAM_PRIVILEGED,
	PROGRAM_64,
	PROGRAM_32,
};

struct program {
	enum program_kind kind;
	const char *path; /* of the ELF file */

	/* The #! lines on the way there, the first one first. */
	struct script {
		char line[SCRIPT_LINE_SIZE + 1];
		const char *interpreter;
		const char *argument; /* or NULL */
	} scripts[MAX_SCRIPTS + 1];
	size_t script_count;
};

void program_examine(struct program *program, const char *path);

#endif
