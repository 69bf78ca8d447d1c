/* SPDX-License-Identifier: GPL-2.0 */
/* Where the ranges of --stop-on lie in this process. */
#ifndef EMU_STOP_RANGES_H
#define EMU_STOP_RANGES_H

#include <linux/dstrace.h>
#include <stdbool.h>
#include <stdint.h>

/* For each new executable mapping. @path is "" for anonymous memory. */
void stops_map(const struct dstrace_log_map *map, const char *path);

bool stops_hold(uint64_t address);

#endif
