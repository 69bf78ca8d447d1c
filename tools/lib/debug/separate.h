/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A program's separate debug file, which is known by its build id or by .gnu_debuglink. */
#ifndef DSTRACE_DEBUG_SEPARATE_H
#define DSTRACE_DEBUG_SEPARATE_H

#include "debug/search.h"

/* Warns if there is none, and a file that should have been it was refused. */
bool separate_open(struct debug_file *file, Elf *program, const struct debug_search *search);

/* The same as a part, and with no warning. */
bool separate_open_part(struct part *part, Elf *program, const struct debug_search *search);

#endif
