/* SPDX-License-Identifier: GPL-2.0 */
/* The program's mappings. */
#ifndef EMU_MAPS_H
#define EMU_MAPS_H

#include <stdint.h>

void maps_install(void);

/* Logs the executable ones among these addresses of the program. */
void maps_log(uint64_t start, uint64_t length);

#endif
