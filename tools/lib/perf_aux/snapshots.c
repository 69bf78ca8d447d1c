// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The bytes alone cannot tell the overlap, since a loop repeats them. The offsets give it, but only
 * modulo the area's size, which the file does not state. So they propose, and the bytes confirm.
 */
#include <string.h>
#include <sys/param.h>

#include "perf_aux/snapshots.h"

#define SMALLEST_AREA 4096ULL
#define LARGEST_AREA  (1ULL << 40)

/* perf pads a chunk with up to 7 bytes, and cuts a partial BTS record off the area's end. */
#define MOST_PADDING 7
#define SLACK	     32

/* Fewer bytes could match by chance. */
#define LEAST_OVERLAP 16

/* Whether the @size bytes before two offsets are the same. */
static bool ends_match(struct records *records, uint64_t one, uint64_t other, uint64_t size)
{
	char first[512], second[sizeof(first)];

	for (size_t part; size; size -= part) {
		part = MIN(size, sizeof(first));
		one -= part;
		other -= part;
		if (records_copy(records, one, first, part, NULL) ||
		    records_copy(records, other, second, part, NULL) ||
		    memcmp(first, second, part) != 0)
			return false;
	}
	return true;
}

/* The size of @data without the zeros at its end that may be padding. */
static uint64_t unpadded_size(struct records *records, struct file_section data)
{
	uint64_t size = data.size;
	char byte;

	while (size && data.size - size < MOST_PADDING &&
	       !records_copy(records, data.offset + size - 1, &byte, 1, NULL) && !byte)
		size--;
	return size;
}

uint64_t snapshot_overlap(struct records *records, const struct snapshot *last,
			  const struct snapshot *next, size_t unit)
{
	uint64_t size = unit == 1 ? unpadded_size(records, last->data) : last->data.size;
	uint64_t distance = last->stream_offset + size - next->stream_offset;

	for (uint64_t area = SMALLEST_AREA; size && area <= LARGEST_AREA; area *= 2) {
		/* Never 0: if nothing has run, the overlap is the whole area. */
		uint64_t proposed = (distance - SLACK) % area + SLACK;

		for (uint64_t i = 0; area >= next->data.size && i <= 2 * SLACK; i++) {
			uint64_t overlap = i % 2 ? proposed - (i + 1) / 2 : proposed + i / 2;

			if (overlap >= LEAST_OVERLAP && overlap <= next->data.size &&
			    overlap % unit == 0 &&
			    ends_match(records, last->data.offset + size,
				       next->data.offset + overlap, MIN(size, overlap)))
				return overlap;
		}
	}
	return 0;
}

bool snapshot_adjoins(const struct snapshot *last, const struct snapshot *next)
{
	bool whole_area = next->data.size >= SMALLEST_AREA && powerof2(next->data.size);

	return !whole_area &&
	       last->stream_offset + last->data.size - next->stream_offset <= MOST_PADDING;
}
