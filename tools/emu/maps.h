/* SPDX-License-Identifier: GPL-2.0 */
/* The program's mappings. */
#ifndef EMU_MAPS_H
#define EMU_MAPS_H

#include <stdint.h>

/* Whole pages of the program's addresses. */
struct extent {
	uint64_t start;
	uint64_t end;
};

void maps_install(void);

/* Before a call that may unmap these addresses: from their first executable page to their last. */
struct extent maps_find_code(uint64_t start, uint64_t length);

/* After it: logs the parts that are executable no longer. */
void maps_log_gone(struct extent code);

/* Logs the executable ones among these addresses of the program. */
void maps_log(uint64_t start, uint64_t length);

#endif
