/* SPDX-License-Identifier: GPL-2.0 */
/* The names of system calls. */
#ifndef SYSTEM_CALLS_H
#define SYSTEM_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* NULL if the kernel's headers of this build lack it. */
const char *system_call_name(int64_t number, bool is_32_bit);

/* Whether the first argument of the call @name is a descriptor that it may wait for. */
bool system_call_takes_descriptor(const char *name);

/* The call that restart_syscall() stands for in the C library's function @symbol, or NULL. */
const char *system_call_restarted_by(const char *symbol);

/* Whether it only lets time pass, as in a loop that polls. */
bool system_call_naps(const char *name);

#endif
