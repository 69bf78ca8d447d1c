/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the mappings of the address space from /proc. */
#ifndef DSTRACE_EMU_CACHE_MAPS_H
#define DSTRACE_EMU_CACHE_MAPS_H

#include "base/log.h"

/* Calls @visit for each that has some of these bytes, cut down to them. False if there is no list.
 */
bool maps_visit(uint64_t start, uint64_t end, void (*visit)(union map_record *, void *),
		void *context);

bool map_is_deleted(const struct dstrace_log_map *map);

#endif
