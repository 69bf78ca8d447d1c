/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the ELF image of something that was mapped, and its debug file. */
#ifndef DSTRACE_MODEL_OBJECT_FILE_H
#define DSTRACE_MODEL_OBJECT_FILE_H

#include "model/machine.h"
#include "store/part.h"

/* It starts as all zeros. */
struct object_file {
	Elf *elf;
	struct mapped_part mapped; /* under @elf, for a file */
	void *memory;		   /* under @elf, for a vDSO */
	bool unproven;		   /* the recording has nothing to tell it from another build */
	struct timespec built;	   /* its mtime, if it is at the recorded path; or 0 */
};

/*
 * For a file or a vDSO. It fails, and leaves @file empty, unless it finds the
 * very code that ran. The error is fit to be a warning.
 */
int object_file_open(struct object_file *file, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error);

/* The same for a file alone, which it also leaves open in @part. */
int object_file_find(struct object_file *file, struct part *part, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error);

void object_file_close(struct object_file *file);

/* Opens the separate debug file of @object, whose own ELF file is @elf. False if there is none. */
bool object_debug_find(struct part *debug, Elf *elf, const struct object *object,
		       const struct machine *machine);

/* The same, mapped. Its Elf is NULL if there is none. */
struct mapped_part object_debug_open(Elf *elf, const struct object *object,
				     const struct machine *machine);

#endif
