/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The files whose code a command will run, or a process has mapped. */
#ifndef DSTRACE_LIVE_CODE_FILES_H
#define DSTRACE_LIVE_CODE_FILES_H

#include <dstrace/base.h>

#include "store/part.h"

/* Each calls @visit with paths until that returns non-zero, and returns that. */
typedef int file_visitor(const struct part *file, int root, const char *path, void *context);

int visit_command_files(const char *command, file_visitor *visit, void *context);
int visit_process_files(pid_t pid, file_visitor *visit, void *context);
/* A whole path is first taken to be as @pid sees it, if that is not 0. */
int visit_named_file(const char *path, pid_t pid, file_visitor *visit, void *context,
		     struct dstrace_error *error);

/* From an address as @elf has it to an offset in the file. False if that is not loaded. */
bool code_offset(Elf *elf, uint64_t address, uint64_t *offset);

#endif
