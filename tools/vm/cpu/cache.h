/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A simple model of each CPU's caches and TLB, which gives PEBS a load's data source and latency.
 */
#ifndef VM_CACHE_H
#define VM_CACHE_H

#include "types.h"

#define CACHE_LINE 64
#define L1_LINES   (32 * 1024 / CACHE_LINE)
#define L2_LINES   (256 * 1024 / CACHE_LINE)
#define L3_LINES   (8 * 1024 * 1024 / CACHE_LINE)
#define TLB_PAGES  1024

enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_MEMORY,
};

/* Each is direct-mapped by linear address, and holds line or page numbers. */
struct cache {
	u64 l1[L1_LINES], l2[L2_LINES], l3[L3_LINES];
	u64 tlb[TLB_PAGES];
};

struct access {
	bool happened;
	bool locked;
	u64 address;

	/* From cache_access(). */
	enum level level;
	bool missed_tlb;
	unsigned int latency;
};

void cache_access(struct cache *cache, struct access *access);

#endif
