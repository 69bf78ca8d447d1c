/* SPDX-License-Identifier: GPL-2.0 */
/* Logging the new names of threads. Each function is for a system call that has succeeded. */
#ifndef EMU_NAMES_H
#define EMU_NAMES_H

#include <stdint.h>

void names_after_prctl(uint64_t option);
void names_after_open(uint64_t path, uint64_t flags);
void names_after_write(int fd);

#endif
