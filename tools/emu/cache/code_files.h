/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A private mapping shows what is written to its file. So the pool lists the files that any process
 * has mapped as code, and marks those that are open for writing, then or later. From then on their
 * code counts as writable, in every process.
 */
#ifndef DSTRACE_EMU_CACHE_CODE_FILES_H
#define DSTRACE_EMU_CACHE_CODE_FILES_H

#include "base/state.h"

#define NO_CODE_FILE 0

/* Returns its number in the list. A file for which there is no room gets one that is writable. */
unsigned int code_file_add(const char *path);

bool code_file_is_writable(unsigned int number);
void code_file_mark(unsigned int number);

/* The program has opened @fd for writing. */
void code_file_opened(int fd);

/* Whether a file has been marked since this address space last looked. */
static inline bool code_files_have_news(void)
{
	return shared_load(&space.pool->writable_files) != shared_load(&space.writable_files);
}

#endif
