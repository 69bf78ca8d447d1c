// SPDX-License-Identifier: GPL-2.0
#include "cache/fragments.h"
#include "base/notes.h"
#include "cache/assemble.h"
#include "cache/exits.h"

#define FIRST_BUCKETS 4096
#define PAGE_BUCKETS  2048

static uint32_t bucket_count;
static struct page *page_buckets[PAGE_BUCKETS];

struct fragment *fragment_numbered(uint32_t number)
{
	return number ? (struct fragment *)zones[ZONE_FRAGMENTS].base + (number - 1) : NULL;
}

uint32_t fragment_number(const struct fragment *fragment)
{
	return fragment - (struct fragment *)zones[ZONE_FRAGMENTS].base + 1;
}

uint8_t *fragment_entry(const struct fragment *fragment)
{
	return CODE->base + fragment->entry;
}

bool fragments_begin(void)
{
	memset(page_buckets, 0, sizeof(page_buckets));
	bucket_count = FIRST_BUCKETS;
	return zone_has_room(&zones[ZONE_BUCKETS], FIRST_BUCKETS * sizeof(uint32_t));
}

static uint32_t *bucket_of(uint64_t start)
{
	return (uint32_t *)zones[ZONE_BUCKETS].base +
	       (start * 0x9e3779b97f4a7c15ULL >> 32 & (shared_load(&bucket_count) - 1));
}

/* A chain always leads to lower numbers, so even one that is being rebuilt has an end. */
struct fragment *fragment_find(uint64_t start)
{
	struct fragment *fragment = fragment_numbered(shared_load(bucket_of(start)));

	while (fragment && fragment->start != start)
		fragment = fragment_numbered(shared_load(&fragment->next_in_bucket));
	return fragment;
}

static void put_in_bucket(uint32_t number)
{
	struct fragment *fragment = fragment_numbered(number);
	uint32_t *bucket = bucket_of(fragment->start);

	fragment->next_in_bucket = *bucket;
	__atomic_store_n(bucket, number, __ATOMIC_RELEASE);
}

static void grow_buckets(uint32_t fragments)
{
	if (!zone_has_room(&zones[ZONE_BUCKETS], 4UL * bucket_count * sizeof(uint32_t)))
		return;
	memset(zones[ZONE_BUCKETS].base, 0, bucket_count * sizeof(uint32_t));
	shared_store(&bucket_count, 4 * bucket_count);
	for (uint32_t number = 1; number <= fragments; number++)
		put_in_bucket(number);
}

struct fragment *fragment_add(uint64_t start)
{
	struct fragment *fragment = zone_take(&zones[ZONE_FRAGMENTS], sizeof(*fragment));
	uint32_t number = fragment_number(fragment);
	struct page *page = page_get(start);

	point_add(start, pass_tag(0), STOLEN_SAVED);
	align_patch(0, JUMP_SIZE);
	*fragment = (struct fragment){ .start = start,
				       .entry = zone_used(CODE),
				       .next_in_page = page->fragments };
	put(CODE, nop_of(JUMP_SIZE), JUMP_SIZE);
	page->fragments = number;
	put_in_bucket(number);
	if (number == bucket_count)
		grow_buckets(number);
	return fragment;
}

bool fragment_set_life(struct fragment *fragment, enum fragment_life life)
{
	if (life == FRAGMENT_LIVE) {
		patch_jump(fragment_entry(fragment), CODE->base + fragment->body);
	} else if (fragment->life == FRAGMENT_LIVE) {
		struct point point = { fragment->start, 0, pass_tag(0), STOLEN_SAVED };

		if (!fragment->way_out && !zones_have_room())
			return false;
		if (!fragment->way_out)
			fragment->way_out =
				exit_add((struct exit){ .point = point, .kind = EXIT_DEAD }) -
				COLD->base;
		patch_jump(fragment_entry(fragment), COLD->base + fragment->way_out);
	}
	__atomic_store_n(&fragment->life, life, __ATOMIC_RELEASE);
	return true;
}

static struct page **page_bucket(uint64_t address)
{
	return &page_buckets[address / PAGE % PAGE_BUCKETS];
}

struct page *page_find(uint64_t address)
{
	struct page *page = *page_bucket(address);

	while (page && page->address != page_down(address))
		page = page->next_in_bucket;
	return page;
}

struct page *page_get(uint64_t address)
{
	struct page *page = page_find(address);

	if (page)
		return page;
	page = zone_take(&zones[ZONE_PAGES], sizeof(*page));
	*page = (struct page){ .address = page_down(address),
			       .next_in_bucket = *page_bucket(address) };
	return *page_bucket(address) = page;
}

bool pages_visit(uint64_t start, uint64_t end, bool (*visit)(struct page *, void *), void *context)
{
	struct page *pages = (struct page *)zones[ZONE_PAGES].base;
	size_t count = zone_used(&zones[ZONE_PAGES]) / sizeof(*pages);
	bool is_short = (end - start) / PAGE < count;

	for (size_t i = 0; i < (is_short ? (end - start) / PAGE : count); i++) {
		struct page *page = is_short ? page_find(start + i * PAGE) : &pages[i];

		if (page && page->address >= start && page->address < end && !visit(page, context))
			return false;
	}
	return true;
}
