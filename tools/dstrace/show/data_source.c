// SPDX-License-Identifier: GPL-2.0
/* Translates the bits of perf's union perf_mem_data_src into words. */
#include <linux/perf_event.h>
#include <stddef.h>

#include "data_source.h"

struct bit_name {
	unsigned int bits;
	const char *text;
};

static const struct bit_name operations[] = {
	{ PERF_MEM_OP_LOAD, "load" },
	{ PERF_MEM_OP_STORE, "store" },
	{ PERF_MEM_OP_PFETCH, "prefetch" },
	{ PERF_MEM_OP_EXEC, "fetch" },
	{ 0 },
};

static const struct bit_name results[] = {
	{ PERF_MEM_LVL_HIT, "hit" },
	{ PERF_MEM_LVL_MISS, "miss" },
	{ 0 },
};

static const struct bit_name snoops[] = {
	{ PERF_MEM_SNOOP_HITM, "modified" },
	{ PERF_MEM_SNOOP_HIT, "hit" },
	{ PERF_MEM_SNOOP_MISS, "miss" },
	{ 0 },
};

#define REMOTE_RAM   (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define REMOTE_CACHE (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

static const struct bit_name levels[] = {
	{ PERF_MEM_LVL_L1, "L1" },
	{ PERF_MEM_LVL_LFB, "fill buffer" },
	{ PERF_MEM_LVL_L2, "L2" },
	{ PERF_MEM_LVL_L3, "L3" },
	{ PERF_MEM_LVL_LOC_RAM | REMOTE_RAM, "RAM" },
	{ REMOTE_CACHE, "cache" },
	{ PERF_MEM_LVL_IO, "I/O" },
	{ PERF_MEM_LVL_UNC, "uncached" },
	{ 0 },
};

/* Later CPUs may give only a number. */
static const char *const numbered_levels[PERF_MEM_LVLNUM_NA + 1] = {
	[PERF_MEM_LVLNUM_L1] = "L1",	       [PERF_MEM_LVLNUM_L2] = "L2",
	[PERF_MEM_LVLNUM_L3] = "L3",	       [PERF_MEM_LVLNUM_L4] = "L4",
	[PERF_MEM_LVLNUM_ANY_CACHE] = "cache", [PERF_MEM_LVLNUM_LFB] = "fill buffer",
	[PERF_MEM_LVLNUM_RAM] = "RAM",	       [PERF_MEM_LVLNUM_PMEM] = "persistent memory",
};

static const char *first_word(const struct bit_name *word, unsigned int bits)
{
	while (word->text && !(word->bits & bits))
		word++;
	return word->text;
}

struct data_source data_source_explain(uint64_t bits)
{
	union perf_mem_data_src source = { .val = bits };

	return (struct data_source){
		.operation = first_word(operations, source.mem_op),
		.level = first_word(levels, source.mem_lvl) ?: numbered_levels[source.mem_lvl_num],
		.result = first_word(results, source.mem_lvl),
		.snoop = first_word(snoops, source.mem_snoop),
		.remote = source.mem_remote || (source.mem_lvl & (REMOTE_RAM | REMOTE_CACHE)),
		.tlb_miss = source.mem_dtlb & PERF_MEM_TLB_MISS,
		.locked = source.mem_lock & PERF_MEM_LOCK_LOCKED,
	};
}
