/* SPDX-License-Identifier: GPL-2.0 */
/* Source files that have changed or gone since the recording, but of which a copy was kept. */
#ifndef GDB_SOURCES_H
#define GDB_SOURCES_H

#include <stdio.h>

#include "history/modules.h"

/* Writes them out. Puts rules for GDB's substitute-path: FROM and TO in hex, each before a ",". */
void sources_restore(const struct modules *modules, FILE *out);

#endif
