// SPDX-License-Identifier: GPL-2.0
/* Looks an access up in the model caches and the TLB, and fills them on a miss. */
#include "cache.h"

#define PAGE_SIZE	4096
#define TLB_MISS_CYCLES 30

static bool hits(u64 *slots, size_t count, u64 number)
{
	bool hit = slots[number % count] == number;

	slots[number % count] = number;
	return hit;
}

void cache_access(struct cache *cache, struct access *access)
{
	static const unsigned int cycles[] = {
		[LEVEL_L1] = 4,
		[LEVEL_L2] = 12,
		[LEVEL_L3] = 40,
		[LEVEL_MEMORY] = 200,
	};
	u64 line = access->address / CACHE_LINE;

	if (hits(cache->l1, L1_LINES, line))
		access->level = LEVEL_L1;
	else if (hits(cache->l2, L2_LINES, line))
		access->level = LEVEL_L2;
	else if (hits(cache->l3, L3_LINES, line))
		access->level = LEVEL_L3;
	else
		access->level = LEVEL_MEMORY;
	access->missed_tlb = !hits(cache->tlb, TLB_PAGES, access->address / PAGE_SIZE);
	access->latency = cycles[access->level] + (access->missed_tlb ? TLB_MISS_CYCLES : 0);
}
