// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/param.h>

#include "base/libc.h"
#include "base/offer.h"
#include "base/vdso_32.h"
#include "cache/changes.h"
#include "cache/code_files.h"
#include "cache/flush.h"
#include "cache/fragments.h"
#include "cache/log.h"
#include "cache/maps.h"
#include "cache/places.h"
#include "cache/rseq.h"
#include "cache/stops.h"
#include "cache/zones.h"

struct switching {
	uint64_t start;
	enum fragment_life life;
};

static bool switch_page(struct page *page, void *context)
{
	const struct switching *switching = context;

	for_each_fragment(fragment, page) {
		if (fragment->life > switching->life &&
		    fragment->start + fragment->size > switching->start &&
		    !fragment_set_life(fragment, switching->life))
			return false;
	}
	if (switching->life == FRAGMENT_DEAD && page->address >= switching->start)
		page->has_version = false;
	return true;
}

/* An instruction may begin in the page before. A new mapping also ends the recording's versions. */
static bool switch_off(struct thread *thread, uint64_t start, uint64_t end, enum fragment_life life)
{
	return pages_visit(start - MIN(start, PAGE), end, switch_page,
			   &(struct switching){ start, life }) ||
	       cache_flush(thread);
}

static void log_mapping(struct thread *thread, union map_record *record, unsigned int file)
{
	struct dstrace_log_map *map = &record->map;

	stops_map(map);
	if (places_map(map))
		cache_flush(thread);
	if (offer_file(thread->tracer, map))
		code_file_mark(file);
	log_change_locked(thread, DSTRACE_LOG_MAP, &map->header,
			  sizeof(*map) + roundup(strlen(map->path) + 1, 8));
}

bool change_unmapped(struct thread *thread, uint64_t start, uint64_t end)
{
	const struct region *first = region_after(start);
	uint64_t last = 0;
	union map_record record;

	if (!first || first->start >= end)
		return true;
	start = MAX(start, first->start);
	for_each_region(region, start, end)
		last = MIN(end, region->end);
	if (!switch_off(thread, start, last, FRAGMENT_DEAD) || !regions_set(start, last, 0))
		return false;
	rseq_forget(start, last);
	memset(&record, 0, sizeof(record.map) + 2 * sizeof(DSTRACE_PATH_UNMAPPED));
	record.map.start = start;
	record.map.length = last - start;
	record.map.flags = MAP_PRIVATE;
	put_text(record.map.path, DSTRACE_PATH_UNMAPPED);
	log_mapping(thread, &record, NO_CODE_FILE);
	return true;
}

static unsigned int traits_of_protection(int protection)
{
	return (protection & PROT_EXEC ? REGION_EXECUTABLE : 0) |
	       (protection & PROT_WRITE ? REGION_WRITABLE | REGION_SAVED : 0);
}

static unsigned int traits_of(const struct dstrace_log_map *map)
{
	unsigned int traits = traits_of_protection(map->prot);

	if (map->flags == MAP_SHARED || !strncmp(map->path, "/memfd:", strlen("/memfd:")))
		traits |= REGION_ALIASED | REGION_SAVED;
	if (map_is_deleted(map) || (map->path[0] != '/' && strcmp(map->path, "[vdso]") != 0))
		traits |= REGION_SAVED;
	return traits;
}

struct listing {
	struct thread *thread;
	unsigned int traits;
	bool has_room;
};

static void take_mapping(union map_record *record, void *context)
{
	struct dstrace_log_map *map = &record->map;
	uint64_t end = map->start + map->length;
	struct listing *listing = context;
	unsigned int traits, file;

	/* The kernel runs the calls into [vsyscall] itself. */
	if (!(map->prot & PROT_EXEC) || (int64_t)map->start < 0 ||
	    map->start != guest_word(map->start) || overlaps_ours(map->start, end))
		return;
	traits = traits_of(map) | listing->traits;
	file = code_file_add(map->path);
	if (code_file_is_writable(file))
		traits |= REGION_ALIASED | REGION_SAVED;
	if (regions_set(map->start, end, traits))
		region_after(map->start)->file = file;
	else
		listing->has_room = false;
	if (map->path[0] != '/' && strcmp(map->path, "[vdso]") != 0)
		memset(map->path, 0, sizeof(uint64_t));
	if (!space.wide && !strcmp(map->path, "[vdso]") && (map->prot & PROT_READ))
		vdso_32_find(map->start, end);
	log_mapping(listing->thread, record, file);
}

bool change_mapped(struct thread *thread, uint64_t start, uint64_t end, unsigned int traits,
		   int protection)
{
	struct listing listing = { thread, traits, change_unmapped(thread, start, end) };
	union map_record record;

	if (!listing.has_room || maps_visit(start, end, take_mapping, &listing) || protection < 0)
		return listing.has_room;
	/* The branches are still exact, since the code is saved. Only its names are lost. */
	memset(&record, 0, sizeof(record.map) + sizeof(uint64_t));
	record.map.start = start;
	record.map.length = end - start;
	record.map.prot = protection;
	record.map.flags = MAP_SHARED;
	take_mapping(&record, &listing);
	return listing.has_room;
}

/* A JIT flips its pages all the time. That needs no record, and most fragments wake up again. */
bool change_protected(struct thread *thread, uint64_t start, uint64_t end, int protection)
{
	unsigned int traits = traits_of_protection(protection);

	if (!regions_split(start, end))
		return false;
	while (start < end) {
		struct region *region = region_after(start);
		uint64_t next = region ? MIN(region->start, end) : end;

		if (next > start) {
			if ((protection & PROT_EXEC) &&
			    !change_mapped(thread, start, next, REGION_SAVED, protection))
				return false;
			start = next;
			continue;
		}
		if ((region->traits ^ traits) & (REGION_EXECUTABLE | REGION_WRITABLE) &&
		    (region->traits & REGION_EXECUTABLE) &&
		    !switch_off(thread, start, region->end, FRAGMENT_ASLEEP))
			return false;
		region->traits = (region->traits & ~(REGION_EXECUTABLE | REGION_WRITABLE)) | traits;
		start = region->end;
	}
	return true;
}

bool change_rewritten(struct thread *thread, uint64_t start, uint64_t end)
{
	for_each_region(region, start, end) {
		if (!switch_off(thread, MAX(start, region->start), MIN(end, region->end),
				FRAGMENT_ASLEEP))
			return false;
	}
	return true;
}

bool change_anything(struct thread *thread)
{
	for_each_region(region, 0, UINT64_MAX)
		region->traits |= REGION_SAVED;
	return change_rewritten(thread, 0, UINT64_MAX);
}

bool change_writable_files(struct thread *thread)
{
	uint32_t count = shared_load(&space.pool->writable_files);

	for_each_region(region, 0, UINT64_MAX) {
		if ((region->traits & REGION_ALIASED) || !code_file_is_writable(region->file))
			continue;
		region->traits |= REGION_ALIASED | REGION_SAVED;
		if (!switch_off(thread, region->start, region->end, FRAGMENT_ASLEEP))
			return false;
	}
	shared_store(&space.writable_files, count);
	return true;
}

bool change_start_over(struct thread *thread)
{
	zone_empty(&zones[ZONE_REGIONS]);
	return cache_flush(thread) && change_mapped(thread, 0, UINT64_MAX, REGION_SAVED, -1);
}
