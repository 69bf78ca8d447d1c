// SPDX-License-Identifier: GPL-2.0
/*
 * Tables of physical addresses, which tell Processor Trace where to write, and
 * the meaning of the MSRs that point into them. Pure, and tested on the host.
 * The hardware may cache an entry, so they change only while it is stopped.
 */
#include <linux/kernel.h>

#include "pt/topa.h"

#define TOPA_END		BIT_ULL(0)
#define TOPA_ORDER_SHIFT	6

#define MASK_LOW_ONES		0x7f
#define MASK_ENTRY_SHIFT	7
#define MASK_OFFSET_SHIFT	32

static u64 *entry_of(const struct topa *topa, unsigned int region)
{
	return &topa->tables[region / topa->per_table].entries[region % topa->per_table];
}

static unsigned int regions_in(const struct topa *topa, unsigned int table)
{
	return min(topa->per_table, topa->regions - table * topa->per_table);
}

void topa_link(struct topa *topa)
{
	unsigned int count = topa_table_count(topa), i;

	for (i = 0; i < count; i++)
		topa->tables[i].entries[regions_in(topa, i)] =
			topa->tables[(i + 1) % count].physical | TOPA_END;
}

/* @physical is aligned to the region's size. */
void topa_set_region(struct topa *topa, unsigned int region, u64 physical)
{
	*entry_of(topa, region) = physical | topa->order << TOPA_ORDER_SHIFT;
}

void topa_mark(struct topa *topa, unsigned int region, u64 marks)
{
	*entry_of(topa, region) |= marks;
}

void topa_unmark(struct topa *topa, unsigned int region)
{
	*entry_of(topa, region) &= ~(TOPA_INT | TOPA_STOP);
}

struct topa_pointers topa_point_at(const struct topa *topa, size_t offset)
{
	unsigned int region = offset / topa_region_size(topa);

	return (struct topa_pointers) {
		.base = topa->tables[region / topa->per_table].physical,
		.mask = (u64)(offset % topa_region_size(topa)) << MASK_OFFSET_SHIFT |
			region % topa->per_table << MASK_ENTRY_SHIFT | MASK_LOW_ONES,
	};
}

/**
 * topa_find_offset() - tell where the hardware will write next
 * @topa: the tables
 * @pointers: as read from the MSRs
 * @near: an offset not long before, from whose table the search starts
 * @offset: the result; the size of the whole if it stopped at the very end
 *
 * Return: false if the pointers are not into these tables.
 */
bool topa_find_offset(const struct topa *topa, struct topa_pointers pointers, size_t near,
		      size_t *offset)
{
	unsigned int count = topa_table_count(topa), i;
	unsigned int table = near / topa_region_size(topa) / topa->per_table;
	u32 entry = (u32)pointers.mask >> MASK_ENTRY_SHIFT;
	u32 within = pointers.mask >> MASK_OFFSET_SHIFT;

	for (i = 0; i < count && topa->tables[table].physical != pointers.base; i++)
		table = (table + 1) % count;
	/* It may rest on the entry that ends a table, before following it. */
	if (i == count || entry > regions_in(topa, table) ||
	    within > (entry < regions_in(topa, table) ? topa_region_size(topa) : 0))
		return false;

	*offset = (table * topa->per_table + entry) * topa_region_size(topa) + within;
	return true;
}
