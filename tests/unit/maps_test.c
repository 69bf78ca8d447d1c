// SPDX-License-Identifier: GPL-2.0
/* Address spaces and the hash table, against plain arrays. */
#include "kselftest_harness.h"

#include "model/machine.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

enum {
	ADDRESSES = 200,
	SPACES = 3000
};

struct model {
	const struct dstrace_space *space;
	const struct object *object[ADDRESSES];
	uint64_t offset[ADDRESSES];
};

static uint64_t random_below(uint64_t limit)
{
	static uint64_t counter;

	return hash_number(++counter) % limit;
}

TEST(a_new_mapping_leaves_every_older_space_as_it_was)
{
	static struct model models[SPACES];
	static struct object objects[SPACES];
	struct arena arena = { 0 };

	for (size_t i = 1; i < SPACES; i++) {
		uint64_t start = random_below(ADDRESSES - 20), end = start + 1 + random_below(19);
		struct model *model = &models[i];

		/* Mostly the same process goes on, and sometimes one forked earlier. */
		*model = models[random_below(8) ? i - 1 : random_below(i)];
		model->space = space_map(&arena, model->space, start, end, &objects[i], 1000 * i);
		for (uint64_t address = start; address < end; address++) {
			model->object[address] = &objects[i];
			model->offset[address] = 1000 * i + address - start;
		}
	}
	for (const struct model *model = models; model < models + SPACES; model++) {
		for (uint64_t address = 0; address < ADDRESSES; address++) {
			const struct dstrace_space *found = space_find(model->space, address);

			ASSERT_EQ(model->object[address], found ? found->object : NULL);
			ASSERT_EQ(model->offset[address],
				  found ? found->offset + address - found->start : 0);
		}
	}
	arena_free(&arena);
}

TEST(a_table_finds_what_is_left_after_removals)
{
	static char values[100000];
	void *model[ADDRESSES] = { 0 };
	struct table table = { 0 };

	for (size_t i = 0; i < sizeof(values); i++) {
		uint64_t key = random_below(ADDRESSES);

		ASSERT_EQ(model[key], table_get(&table, key));
		if (random_below(2)) {
			ASSERT_EQ(model[key], table_take(&table, key));
			model[key] = NULL;
		} else {
			ASSERT_TRUE(table_put(&table, key, &values[i]));
			model[key] = &values[i];
		}
	}
	free(table.slots);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
