/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the ELF image of something that was mapped. */
#ifndef DSTRACE_MODEL_OBJECT_FILE_H
#define DSTRACE_MODEL_OBJECT_FILE_H

#include "model/machine.h"

struct object_file {
	Elf *elf;
	void *memory; /* under @elf, for a vDSO */
};

/*
 * For a file or a vDSO. It fails, and leaves @file empty, unless it finds the
 * very code that ran. The error is fit to be a warning.
 */
int object_file_open(struct object_file *file, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error);

void object_file_close(struct object_file *file);

#endif
