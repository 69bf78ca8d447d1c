/* SPDX-License-Identifier: GPL-2.0 */
/* Where the ranges of --stop-on are in this address space. With the lock. */
#ifndef DSTRACE_EMU_CACHE_STOPS_H
#define DSTRACE_EMU_CACHE_STOPS_H

#include <linux/dstrace.h>
#include <stdint.h>

#include "emu/pool.h"

/* As many as glibc has namespaces to load one file into. */
#define STOP_COPIES 16

bool stops_is_file(const struct dstrace_log_map *map, const struct pool_stop *stop);

/* For each mapping of code, and each range that has gone. */
void stops_map(const struct dstrace_log_map *map);

/* How many bytes lie between @address and the next stop, if less than a page. 0 within one. */
uint64_t stops_distance(uint64_t address);

#endif
