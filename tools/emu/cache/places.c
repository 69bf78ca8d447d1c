// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cache/fragments.h"
#include "cache/places.h"
#include "cache/spots.h"
#include "cache/stops.h"

#define MOST_MAPPED (POOL_PLACES * STOP_COPIES)
/* Keeps other code at a spot unlinked, since the copy may yet come. */
#define NO_TRIGGER DSTRACE_MAX_TRIGGERS

struct mapped_place {
	struct spot spot;
	const struct pool_place *place;
};

/* The places in files. */
static struct mapped_place mapped[MOST_MAPPED];
static size_t mapped_count;

static bool is_waiting(const struct pool_place *place)
{
	struct pool_triggers *triggers = &space.pool->triggers;

	return shared_load(&triggers->hits[place->trigger]) < triggers->counts[place->trigger];
}

static void cover_all(const struct dstrace_log_map *map)
{
	/* What is displaced must leave room for all that @map may bring. */
	bool is_crowded = mapped_count > MOST_MAPPED - POOL_PLACES;

	for (size_t i = mapped_count; i--;) {
		struct spot *spot = &mapped[i].spot;

		spot_cover(spot, map);
		if (!spot->address || (is_crowded && spot->is_displaced))
			mapped[i] = mapped[--mapped_count];
	}
}

bool places_map(const struct dstrace_log_map *map)
{
	const struct pool_triggers *triggers = &space.pool->triggers;
	bool may_be_linked = false;

	cover_all(map);
	for (uint32_t i = 0; i < triggers->place_count; i++) {
		const struct pool_place *place = &triggers->places[i];
		uint64_t address = place->start + map->start - map->offset;
		const struct fragment *old;

		if (!place->file || place->start - map->offset >= map->length ||
		    !is_waiting(place) || !stops_is_file(map, &triggers->files[place->file - 1]) ||
		    mapped_count == MOST_MAPPED)
			continue;
		mapped[mapped_count++] = (struct mapped_place){ { .address = address }, place };
		/* The links to an address outlive the code that was there. */
		old = fragment_find(address);
		may_be_linked |= old && !old->is_place;
	}
	return may_be_linked;
}

/* Those in files, then those that were given as addresses. The spot of an offset is empty. */
static struct mapped_place place_numbered(size_t index)
{
	const struct pool_place *place;

	if (index < mapped_count)
		return mapped[index];
	place = &space.pool->triggers.places[index - mapped_count];
	return (struct mapped_place){ { .address = place->file ? 0 : place->start }, place };
}

uint64_t places_distance(uint64_t address)
{
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < mapped_count + space.pool->triggers.place_count; i++) {
		uint64_t start = place_numbered(i).spot.address;

		if (start > address)
			least = MIN(least, start - address);
	}
	return least;
}

unsigned int places_at(uint64_t address)
{
	unsigned int triggers = 0;

	for (size_t i = 0; i < mapped_count + space.pool->triggers.place_count; i++) {
		struct mapped_place found = place_numbered(i);
		unsigned int trigger = found.place->trigger;

		/* A stop that has fired still holds back the threads that come later. */
		if (found.spot.address == address &&
		    (trigger != DSTRACE_TRIGGER_START || is_waiting(found.place)))
			triggers |= 1U
				    << (spot_counts(&found.spot, &found.place->code) ? trigger
										     : NO_TRIGGER);
	}
	return triggers;
}
