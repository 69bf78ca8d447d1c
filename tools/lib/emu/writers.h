/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Asking the kernel whether any process has a file open for writing. */
#ifndef DSTRACE_EMU_WRITERS_H
#define DSTRACE_EMU_WRITERS_H

#include <stdbool.h>

/* @fd may be of O_PATH, or -1. False too if the file is not local, or is another user's. */
bool file_has_writer(int fd);

#endif
