/* SPDX-License-Identifier: GPL-2.0 */
/* QEMU's virtual CPUs, one for each thread of the program. */
#ifndef EMU_VCPUS_H
#define EMU_VCPUS_H

#include <stdint.h>

/* Callbacks of the plugin API. */
void vcpus_on_new(uint64_t id, unsigned int index);
void vcpus_on_exit(uint64_t id, unsigned int index);

/* In the child of a fork, where only the calling thread is left. */
void vcpus_after_fork(void);

#endif
