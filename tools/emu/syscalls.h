/* SPDX-License-Identifier: GPL-2.0 */
/* The program's system calls that matter to a trace. */
#ifndef EMU_SYSCALLS_H
#define EMU_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>

void syscalls_install(uint64_t plugin);

/* Whether QEMU is carrying one out for the calling thread. */
bool syscalls_in_progress(void);

#endif
