// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "base/guest.h"
#include "base/notes.h"
#include "cache/assemble.h"
#include "cache/branches.h"
#include "cache/cache.h"
#include "cache/changes.h"
#include "cache/flush.h"
#include "cache/fragments.h"
#include "cache/places.h"
#include "cache/rseq.h"
#include "cache/stops.h"
#include "cache/translate.h"
#include "cache/versions.h"

#define LONGEST_INSTRUCTION 15
/* An event has no room for more, which only five levels of page tables can give. */
#define HIGHEST_CODE (1ULL << 47)

/* A check has faulted because the program had the alignment flag set. */
static bool aligns_always;

static const struct region *executable_at(uint64_t address)
{
	const struct region *region = region_after(address);

	return region && region->start <= address && (region->traits & REGION_EXECUTABLE) ? region
											  : NULL;
}

/* Some memory becomes executable with no call that says so, as a stack does when it grows. */
static const struct region *discover(struct thread *thread, uint64_t address)
{
	if (!executable_at(address) && address < HIGHEST_CODE) {
		const struct region *known = region_after(address);

		if (!known || known->start > address)
			change_mapped(thread, page_down(address), page_down(address) + PAGE,
				      REGION_SAVED, -1);
	}
	return address < HIGHEST_CODE ? executable_at(address) : NULL;
}

/* A block stays in its page, but for the end of an instruction. @traits are those of all its bytes.
 */
static struct way_on read_block(struct thread *thread, struct block *block, unsigned int *traits)
{
	struct way_on way = { .verdict = VERDICT_FAULT, .why = MISS_UNREADABLE };
	const struct region *region = discover(thread, block->start);
	size_t in_page = PAGE - block->start % PAGE, limit, wanted;

	/* The kernel takes a call into [vsyscall] for a system call. */
	if ((int64_t)block->start < 0)
		way.why = MISS_SYSTEM_CALL;
	limit = MIN(in_page, stops_distance(block->start));
	limit = MIN(limit, places_distance(block->start));
	if (!region || !limit)
		return region ? (struct way_on){ .verdict = VERDICT_STOP } : way;
	*traits = region->traits;
	wanted = MIN(in_page, MOST_DISTANCE);
	if (in_page < LONGEST_INSTRUCTION && (region = executable_at(block->start + in_page))) {
		*traits |= region->traits;
		wanted = LONGEST_INSTRUCTION;
	}
	block->checked = *traits & (REGION_WRITABLE | REGION_ALIASED);
	block->aligned = aligns_always || (thread->regs.rflags & FLAG_ALIGNMENT);
	wanted -= guest_copy(block->bytes, (void *)block->start, wanted);
	if (wanted)
		way.why = MISS_INSTRUCTION;
	if (!block_decode(thread, block, wanted, limit, &way.why))
		way.verdict = VERDICT_LEAVE;
	else if (block->count)
		way.verdict = VERDICT_RUN;
	return way;
}

bool cache_read_block(struct thread *thread, struct block *block)
{
	unsigned int traits;
	bool found;

	lock(&space.lock);
	found = read_block(thread, block, &traits).verdict == VERDICT_RUN;
	unlock(&space.lock);
	return found;
}

static bool can_wake(const struct fragment *fragment)
{
	const struct region *first = executable_at(fragment->start);
	const struct region *last = executable_at(fragment->start + fragment->size - 1);

	return first && last && places_distance(fragment->start) >= fragment->size &&
	       fragment->checked == (region_is_checked(first) || region_is_checked(last)) &&
	       versions_hold(fragment);
}

static uint64_t *table_entry(uint64_t pc)
{
	return (uint64_t *)zones[ZONE_TABLE].base + (uint16_t)pc;
}

/* Another thread may have come through @exit too, and linked it. */
static bool is_unlinked(const struct exit *exit)
{
	const uint8_t *place = CODE->base + exit->point.offset;
	int32_t distance;

	memcpy(&distance, place, sizeof(distance));
	return zone_holds(COLD, (uintptr_t)(place + sizeof(distance) + distance));
}

/* The code that must come between @exit and the fragment, if any. It runs on into what follows. */
static uint8_t *put_approach(const struct exit *exit, const struct fragment *fragment, uint64_t pc)
{
	if (exit && exit->kind == EXIT_TAKEN && is_unlinked(exit))
		return put_taken(exit);
	if (exit && exit->kind == EXIT_LOOKUP && !(fragment && fragment->has_landing))
		return put_landing(pc, (uint8_t *)*table_entry(pc) ?: exit_shared(EXIT_LOOKUP));
	return NULL;
}

static void link_exit(struct exit *exit, struct fragment *fragment, uint8_t *approach)
{
	if (exit->kind == EXIT_LOOKUP && approach) {
		fragment->has_landing = true;
		__atomic_store_n(table_entry(fragment->start), (uintptr_t)approach,
				 __ATOMIC_RELEASE);
	} else if ((exit->kind == EXIT_TAKEN || exit->kind == EXIT_JUMP) && is_unlinked(exit)) {
		patch_displacement(CODE->base + exit->point.offset,
				   approach ?: fragment_entry(fragment));
	}
}

/* Writes what is missing of @fragment, which is all if that is NULL. @block is NULL if it is live.
 */
static struct fragment *build(struct fragment *fragment, const struct block *block, uint64_t pc,
			      struct exit *exit, bool is_place)
{
	uint8_t *approach = put_approach(exit, fragment, pc);

	if (!fragment)
		fragment = fragment_add(pc);
	else if (approach)
		put_jump(CODE, fragment_entry(fragment));
	fragment->is_place = is_place;
	if (block) {
		fragment->body = zone_used(CODE);
		fragment->size = block->size;
		fragment->checked = block->checked;
		translate_block(block, fragment_number(fragment));
		fragment_set_life(fragment, FRAGMENT_LIVE);
	}
	if (exit)
		link_exit(exit, fragment, approach);
	return fragment;
}

static struct way_on after_news(enum rseq_news news)
{
	return (struct way_on){ .verdict = news & RSEQ_TOO_MANY ? VERDICT_LEAVE : VERDICT_RUN,
				.why = MISS_RSEQ };
}

/* VERDICT_RUN with no code says that the cache must be flushed. */
static struct way_on try_to_find(struct thread *thread, struct exit *exit)
{
	struct way_on way = { .verdict = VERDICT_RUN };
	struct block block;
	struct fragment *fragment;
	unsigned int traits = 0;
	enum rseq_news news;
	bool is_live;

	block.start = thread->regs.rip;
	if (cache_generation() & 1 || !zones_have_room())
		return way;
	news = rseq_catch_up(thread);
	if (news)
		return after_news(news);
	/* Asleep and not dead, so that a new version of its page still waits for those who run it.
	 */
	if (exit && exit->kind == EXIT_STALE &&
	    fragment_numbered(exit->point.offset)->life == FRAGMENT_LIVE)
		fragment_set_life(fragment_numbered(exit->point.offset), FRAGMENT_ASLEEP);

	fragment = fragment_find(block.start);
	if (fragment && fragment->life == FRAGMENT_ASLEEP && can_wake(fragment))
		fragment_set_life(fragment, FRAGMENT_LIVE);
	is_live = fragment && fragment->life == FRAGMENT_LIVE;
	if (!is_live) {
		way = read_block(thread, &block, &traits);
		news = way.verdict == VERDICT_RUN ? rseq_search(thread, &block) : RSEQ_AS_KNOWN;
		if (news)
			return after_news(news);
		if (way.verdict != VERDICT_RUN ||
		    ((traits & REGION_SAVED) && !versions_save(thread, &block)))
			return way;
	}
	way.triggers = places_at(block.start);
	way.code = fragment_entry(build(fragment, is_live ? NULL : &block, block.start,
					way.triggers ? NULL : exit, way.triggers));
	return way;
}

/* After most system calls and full steps there is nothing to write, and no lock is needed. */
static const uint8_t *find_quickly(struct thread *thread, struct origin origin)
{
	const struct fragment *fragment;
	const struct exit *exit;

	shared_store(&thread->inside, true);
	if (cache_generation() & 1 || thread->unknown_sequence)
		return NULL;
	exit = origin.generation == cache_generation() ? origin.exit : NULL;
	if (exit && exit->kind > EXIT_LOOKUP)
		return NULL;
	fragment = fragment_find(thread->regs.rip);
	if (!fragment || shared_load(&fragment->life) != FRAGMENT_LIVE || fragment->is_place ||
	    (exit && exit->kind == EXIT_LOOKUP && !fragment->has_landing))
		return NULL;
	return fragment_entry(fragment);
}

struct way_on cache_find(struct thread *thread, struct origin origin)
{
	struct way_on way = { .verdict = VERDICT_RUN, .code = find_quickly(thread, origin) };

	if (way.code)
		return way;
	__atomic_store_n(&thread->inside, false, __ATOMIC_RELEASE);
	/* With userfaultfd the page may wait for another thread, which needs the lock. */
	guest_read(&(char){ 0 }, thread->regs.rip, 1);
	lock(&space.lock);
	way = try_to_find(thread, origin.generation == cache_generation() ? origin.exit : NULL);
	if (way.verdict == VERDICT_RUN && !way.code && cache_flush(thread))
		way = try_to_find(thread, NULL);
	if (way.verdict == VERDICT_RUN && !way.code)
		way = (struct way_on){ .verdict = VERDICT_LEAVE, .why = MISS_NO_MEMORY };
	thread->inside = way.code != NULL;
	unlock(&space.lock);
	return way;
}

void cache_align_checks(struct thread *thread)
{
	lock(&space.lock);
	if (!aligns_always)
		cache_flush(thread);
	aligns_always = true;
	unlock(&space.lock);
}
