// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "profile/counts.h"

struct block profile_block(struct dstrace_profile *profile, uint64_t offset)
{
	const struct block *block =
		blocks_find(profile->blocks, &profile->view, FILE_BASE + offset, profile->bits);

	if (!block) {
		profile->no_memory = true;
		return (struct block){ offset, offset, offset, .end = BLOCK_NO_CODE };
	}
	return (struct block){ offset, block->last - FILE_BASE, block->next - FILE_BASE,
			       .end = block->end };
}

uint64_t *profile_count(struct dstrace_profile *profile, struct count_table *tally, uint64_t from,
			uint64_t to)
{
	uint64_t key = from << 32 | to;
	struct dstrace_profile_count *entry = table_get(&tally->by_ends, key);

	if (!entry) {
		entry = arena_alloc(&profile->arena, sizeof(*entry));
		if (!entry || !table_put(&tally->by_ends, key, entry)) {
			profile->no_memory = true;
			return NULL;
		}
		*entry = (struct dstrace_profile_count){ .from = from, .to = to };
	}
	entry->count++;
	return &entry->count;
}
