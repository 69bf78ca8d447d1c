/* SPDX-License-Identifier: GPL-2.0 */
/* ToPA, the tables of physical addresses that tell Processor Trace where to write. */
#ifndef DSTRACE_PT_TOPA_H
#define DSTRACE_PT_TOPA_H

#include <linux/types.h>

#define TOPA_INT		BIT_ULL(2)
#define TOPA_STOP		BIT_ULL(4)

/* A table is a page, whose last entry leads to the next table. */
#define TOPA_REGIONS_PER_TABLE	511

struct topa_table {
	u64 *entries;
	u64 physical;
};

/* A circle of regions of one size. Offsets count from the first. */
struct topa {
	struct topa_table *tables;
	unsigned int regions;
	unsigned int per_table;
	unsigned int order;	/* a region is 4 KiB << order */
};

/* IA32_RTIT_OUTPUT_BASE and IA32_RTIT_OUTPUT_MASK_PTRS */
struct topa_pointers {
	u64 base;
	u64 mask;
};

static inline unsigned int topa_table_count(const struct topa *topa)
{
	return (topa->regions + topa->per_table - 1) / topa->per_table;
}

static inline size_t topa_region_size(const struct topa *topa)
{
	return (size_t)4096 << topa->order;
}

void topa_link(struct topa *topa);
void topa_set_region(struct topa *topa, unsigned int region, u64 physical);
void topa_mark(struct topa *topa, unsigned int region, u64 marks);
void topa_unmark(struct topa *topa, unsigned int region);

struct topa_pointers topa_point_at(const struct topa *topa, size_t offset);
bool topa_find_offset(const struct topa *topa, struct topa_pointers pointers, size_t near,
		      size_t *offset);

#endif /* DSTRACE_PT_TOPA_H */
