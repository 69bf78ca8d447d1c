// SPDX-License-Identifier: GPL-2.0
/*
 * A known sequence of branches, each at an address of its own, so that a record
 * that is missing, stale or out of place cannot pass for another.
 */
#include <linux/kernel.h>
#include <linux/objtool.h>
#include <linux/stringify.h>

#include "core/base/address.h"
#include "selftest/ladder.h"

/*
 * A rung, of which two branches are taken:
 *
 *	0: jnz 8	not taken
 *	2: jz  5
 *	4: nop
 *	5: jmp 8
 *	7: int3
 */
#define RUNG_SIZE	8
#define RUNGS		512

static_assert(2 * RUNGS == LADDER_BRANCHES);

noinline __noclone void ladder_climb(void)
{
	asm volatile("	xor %%eax, %%eax\n"
		     "	.globl dstrace_ladder\n"
		     "dstrace_ladder:\n"
		     ANNOTATE_NOENDBR
		     "	.rept " __stringify(RUNGS) "\n"
		     "	jnz 2f\n"
		     "	jz 1f\n"
		     "	nop\n"
		     "1:	jmp 2f\n"
		     "	int3\n"
		     "2:\n"
		     "	.endr\n"
		     : : : "eax", "cc");
}

static u64 ladder_start(void)
{
	return dstrace_address((unsigned long)dstrace_ladder);
}

bool ladder_holds(u64 address)
{
	return address - ladder_start() <= RUNGS * RUNG_SIZE;
}

/**
 * ladder_check() - find exactly so many climbs, in order, among the records
 * @run: for the message
 * @records: oldest first; those of other code, or of an interrupt, are skipped
 * @count: how many
 * @climbs: how often ladder_climb() was traced
 *
 * Return: 0, or an error.
 */
int ladder_check(struct selftest_run *run, const struct dstrace_bts_record *records, size_t count,
		 unsigned int climbs)
{
	size_t i, seen = 0;

	for (i = 0; i < count; i++) {
		u64 from = records[i].from - ladder_start();
		u64 to = records[i].to - ladder_start();
		u64 rung = seen % LADDER_BRANCHES / 2 * RUNG_SIZE;
		u64 want_from = rung + (seen % 2 ? 5 : 2);
		u64 want_to = rung + (seen % 2 ? RUNG_SIZE : 5);

		if (from >= RUNGS * RUNG_SIZE || to > RUNGS * RUNG_SIZE)
			continue;
		if (from != want_from || to != want_to)
			return selftest_fail(run,
					     "known branch %zu should go from +%llu to +%llu, but goes from +%llu to +%llu",
					     seen, want_from, want_to, from, to);
		seen++;
	}
	if (seen != climbs * LADDER_BRANCHES)
		return selftest_fail(run,
				     "expected %u known branches, but found %zu among %zu records",
				     climbs * LADDER_BRANCHES, seen, count);
	return 0;
}
