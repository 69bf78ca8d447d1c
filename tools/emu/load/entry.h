/* SPDX-License-Identifier: GPL-2.0 */
/* What entry.S has for C. */
#ifndef DSTRACE_EMU_LOAD_ENTRY_H
#define DSTRACE_EMU_LOAD_ENTRY_H

#include "base/sys.h"

/* An inaccessible mapping of @fd, or of -1, below 4 GiB. Its address, or a negative errno. */
uint32_t reserve_low(uint32_t size, int fd);

#endif
