/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the ELF image of something that was mapped, and where its debug files may be. */
#ifndef DSTRACE_MODEL_OBJECT_FILE_H
#define DSTRACE_MODEL_OBJECT_FILE_H

#include "debug/search.h"
#include "model/machine.h"

/* It starts as all zeros. */
struct object_file {
	Elf *elf;
	struct mapped_part mapped; /* under @elf, for a file */
	void *memory;		   /* under @elf, for a vDSO */
	bool unproven;		   /* the recording has nothing to tell it from another build */
	struct timespec built;	   /* its mtime, if it is at the recorded path; or 0 */
	struct timespec linked;	   /* its mtime, which the cache keeps too; 0 in an archive */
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

/* For @object, whose own file is @file. */
struct debug_search object_debug_search(const struct object_file *file, const struct object *object,
					const struct machine *machine);

#endif
