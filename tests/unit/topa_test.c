// SPDX-License-Identifier: GPL-2.0
/* ToPA tables of seeded shapes, walked as the manual says the hardware walks them. */
#include "kselftest_harness.h"

#include <linux/kernel.h>

#include "pt/topa.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SHAPES	     400
#define MAX_TABLES   64
#define TABLES_AT    0x7000000000ULL
#define REGIONS_AT   0x100000000ULL
#define ADDRESS_BITS 0xffffffffff000ULL

static u64 entries[MAX_TABLES][512];
static struct topa_table tables[MAX_TABLES];

static struct topa make_topa(unsigned int *seed)
{
	struct topa topa = { .tables = tables, .order = rand_r(seed) % 9 };

	topa.per_table = rand_r(seed) % 2 ? TOPA_REGIONS_PER_TABLE : 1 + rand_r(seed) % 5;
	topa.regions = 1 + rand_r(seed) % (4 * topa.per_table);
	if (rand_r(seed) % 4 == 0)
		topa.regions = topa.per_table * (1 + rand_r(seed) % 3);

	memset(entries, 0, sizeof(entries));
	for (unsigned int i = 0; i < topa_table_count(&topa); i++)
		tables[i] = (struct topa_table){ entries[i], TABLES_AT + i * 4096ULL };
	topa_link(&topa);
	for (unsigned int i = 0; i < topa.regions; i++)
		topa_set_region(&topa, i, REGIONS_AT + i * topa_region_size(&topa));
	return topa;
}

static u64 entry_at(u64 table, unsigned int index)
{
	return entries[(table - TABLES_AT) / 4096][index];
}

TEST(the_hardware_goes_round_every_region_in_order)
{
	unsigned int seed = 1;

	for (int shape = 0; shape < SHAPES; shape++) {
		struct topa topa = make_topa(&seed);
		size_t size = topa_region_size(&topa), found;
		unsigned int index = 0;
		u64 table = TABLES_AT;

		for (unsigned int step = 0; step <= topa.regions; step++, index++) {
			unsigned int region = step % topa.regions;
			size_t within = rand_r(&seed) % size;
			struct topa_pointers pointers;

			if (entry_at(table, index) & 1) {
				ASSERT_NE(0, index);
				table = entry_at(table, index) & ADDRESS_BITS;
				index = 0;
			}
			ASSERT_EQ((REGIONS_AT + region * size) | topa.order << 6,
				  entry_at(table, index));

			pointers = topa_point_at(&topa, region * size + within);
			ASSERT_EQ(table, pointers.base);
			ASSERT_EQ((u64)within << 32 | index << 7 | 0x7f, pointers.mask);
			ASSERT_TRUE(topa_find_offset(&topa, pointers,
						     rand_r(&seed) % topa.regions * size, &found));
			ASSERT_EQ(region * size + within, found);
		}
	}
}

TEST(a_stop_at_the_very_end_and_foreign_pointers)
{
	unsigned int seed = 2;

	for (int shape = 0; shape < SHAPES; shape++) {
		struct topa topa = make_topa(&seed);
		size_t size = topa_region_size(&topa), found;
		struct topa_pointers last = topa_point_at(&topa, (topa.regions - 1) * size);

		last.mask += (u64)size << 32;
		ASSERT_TRUE(topa_find_offset(&topa, last, 0, &found));
		ASSERT_EQ(topa.regions * size, found);
		last.mask += 1ULL << 32;
		ASSERT_FALSE(topa_find_offset(&topa, last, 0, &found));
		ASSERT_FALSE(topa_find_offset(&topa, (struct topa_pointers){ 0, 0x7f }, 0, &found));
	}
}

TEST(marks_come_and_go_without_a_trace)
{
	unsigned int seed = 3;
	struct topa topa = make_topa(&seed);
	u64 plain = entries[0][0];

	topa_mark(&topa, 0, TOPA_INT | TOPA_STOP);
	EXPECT_EQ(plain | 0x14, entries[0][0]);
	topa_unmark(&topa, 0);
	EXPECT_EQ(plain, entries[0][0]);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
