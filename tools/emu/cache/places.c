// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cache/fragments.h"
#include "cache/places.h"
#include "cache/stops.h"

/* The places in files, with addresses for their offsets. */
static struct pool_place mapped[POOL_PLACES * STOP_COPIES];
static size_t mapped_count;

static bool is_waiting(const struct pool_place *place)
{
	struct pool_triggers *triggers = &space.pool->triggers;

	return shared_load(&triggers->hits[place->trigger]) < triggers->counts[place->trigger];
}

bool places_map(const struct dstrace_log_map *map)
{
	const struct pool_triggers *triggers = &space.pool->triggers;
	bool may_be_linked = false;

	for (size_t i = mapped_count; i--;) {
		if (mapped[i].start - map->start < map->length)
			mapped[i] = mapped[--mapped_count];
	}
	for (uint32_t i = 0; i < triggers->place_count; i++) {
		struct pool_place place = triggers->places[i];
		const struct fragment *old;

		if (!place.file || place.start - map->offset >= map->length ||
		    !is_waiting(&place) || !stops_is_file(map, &triggers->files[place.file - 1]) ||
		    mapped_count == sizeof(mapped) / sizeof(*mapped))
			continue;
		place.start += map->start - map->offset;
		mapped[mapped_count++] = place;
		/* The links to an address outlive the code that was there. */
		old = fragment_find(place.start);
		may_be_linked |= old && !old->is_place;
	}
	return may_be_linked;
}

/* Those in files, then those that were given as addresses. NULL for an offset. */
static const struct pool_place *place_numbered(size_t index)
{
	const struct pool_place *place;

	if (index < mapped_count)
		return &mapped[index];
	place = &space.pool->triggers.places[index - mapped_count];
	return place->file ? NULL : place;
}

uint64_t places_distance(uint64_t address)
{
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < mapped_count + space.pool->triggers.place_count; i++) {
		const struct pool_place *place = place_numbered(i);

		if (place && place->start > address)
			least = MIN(least, place->start - address);
	}
	return least;
}

unsigned int places_at(uint64_t address)
{
	unsigned int triggers = 0;

	for (size_t i = 0; i < mapped_count + space.pool->triggers.place_count; i++) {
		const struct pool_place *place = place_numbered(i);

		/* A stop that has fired still holds back the threads that come later. */
		if (place && place->start == address &&
		    (place->trigger != DSTRACE_TRIGGER_START || is_waiting(place)))
			triggers |= 1U << place->trigger;
	}
	return triggers;
}
