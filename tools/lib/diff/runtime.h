/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Telling the system's loader and runtime from the code that a user wrote or chose. */
#ifndef DSTRACE_DIFF_RUNTIME_H
#define DSTRACE_DIFF_RUNTIME_H

#include "model/machine.h"

/* @elf is the object's file, or NULL if that is not at hand. */
bool is_runtime(const struct object *object, Elf *elf);

#endif
