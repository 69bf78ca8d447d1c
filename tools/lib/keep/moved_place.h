/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding a place of a file in a running process that has moved its text to other memory. */
#ifndef DSTRACE_KEEP_MOVED_PLACE_H
#define DSTRACE_KEEP_MOVED_PLACE_H

#include "store/part.h"

/* Where @pid has a copy of the code at @offset, in place of @file. 0 if nowhere, or if @pid is 0.
 */
uint64_t moved_address(pid_t pid, const struct part *file, uint64_t offset);

#endif
