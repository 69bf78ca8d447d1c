/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the places of the start and the counted stops are in this address space. Each begins a
 * fragment that nothing is linked to, so that the main loop sees every hit. With the lock.
 */
#ifndef DSTRACE_EMU_CACHE_PLACES_H
#define DSTRACE_EMU_CACHE_PLACES_H

#include <linux/dstrace.h>
#include <stdbool.h>
#include <stdint.h>

/* For each mapping of code, and each range that has gone. True if the cache must be flushed. */
bool places_map(const struct dstrace_log_map *map);

/* How many bytes lie between @address and the next place after it. */
uint64_t places_distance(uint64_t address);

/*
 * A bit for each trigger that has a place at @address, but for a start that is past. The bit after
 * theirs stands for a place whose code is not there now.
 */
unsigned int places_at(uint64_t address);

#endif
