/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The kernel's functions, from the lines of /proc/kallsyms that a recording has saved. */
#ifndef DSTRACE_SYMBOLS_KALLSYMS_H
#define DSTRACE_SYMBOLS_KALLSYMS_H

#include "symbols/functions.h"

/* Returns 0, -ENOMEM, or -EBADMSG if what was saved is damaged. */
int functions_add_kallsyms(struct functions *functions, const struct machine *machine);

#endif
