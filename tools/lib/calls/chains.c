// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "calls/chains.h"

static uint64_t hash_words(const uint64_t *words, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = hash_number(hash + words[i]);
	return hash;
}

static void *keep(struct chains *chains, struct table *table, uint64_t hash, const void *value,
		  size_t size)
{
	void *kept = chains->links.count + chains->landings.count < CHAINS_MAX
			     ? arena_alloc(&chains->arena, size)
			     : NULL;

	if (kept && table_put(table, hash, kept))
		return memcpy(kept, value, size);
	chains->full = true;
	return NULL;
}

const struct link *chains_link(struct chains *chains, struct link link)
{
	struct frame *frame = &link.frame;
	const uint64_t words[] = {
		(uintptr_t)link.outer,
		link.left_at,
		frame->shown.address,
		(uintptr_t)frame->shown.location,
		frame->shown.site,
		frame->setjmp_return,
		(link.outer ? 0 : link.root) << 8 | frame->shown.entry << 1 |
			frame->shown.depth_guessed,
	};
	uint64_t hash = hash_words(words, ARRAY_SIZE(words));

	if (chains->full)
		return NULL;
	link.depth = link.outer ? link.outer->depth + 1 : 1;
	link.root = link.outer ? link.outer->root : link.root;
	frame->last_return = 0;
	frame->underway = false;
	return table_get(&chains->links, hash)
		       ?: keep(chains, &chains->links, hash, &link, sizeof(link));
}

const struct link *const *chains_unroll(struct chains *chains, const struct link *chain,
					uint32_t depth)
{
	for (; chain && chain->depth > depth; chain = chain->outer)
		chains->unrolled[chain->depth - 1] = chain;
	return chains->unrolled;
}

const struct link *chains_graft(struct chains *chains, const struct link *chain, uint32_t depth,
				const struct link *base)
{
	const struct link *const *links = chains_unroll(chains, chain, depth);

	for (uint32_t i = depth; i < chain->depth && base; i++) {
		struct link link = *links[i];

		link.outer = base;
		base = base->depth < DSTRACE_CALLS_MAX_DEPTH ? chains_link(chains, link) : NULL;
	}
	return base;
}

static uint64_t hash_landing(const struct landing *landing)
{
	const uint64_t words[] = { (uintptr_t)landing->earlier, landing->end.address,
				   (uintptr_t)landing->end.site.location, landing->unwound };

	return hash_words(words, ARRAY_SIZE(words));
}

const struct landing *chains_find_landing(const struct chains *chains,
					  const struct landing *landing)
{
	return table_get(&chains->landings, hash_landing(landing));
}

const struct landing *chains_landing(struct chains *chains, struct landing landing)
{
	landing.count = landing.earlier ? landing.earlier->count + 1 : 1;
	return chains_find_landing(chains, &landing)
		       ?: keep(chains, &chains->landings, hash_landing(&landing), &landing,
			       sizeof(landing));
}

void chains_free(struct chains *chains)
{
	free(chains->links.slots);
	free(chains->landings.slots);
	arena_free(&chains->arena);
}
