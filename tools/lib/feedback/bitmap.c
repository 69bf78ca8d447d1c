// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <link.h>
#include <sys/param.h>

#include "base/error.h"
#include "feedback/bitmap.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

struct object_search {
	uintptr_t address; /* 0 for the first object, which is the main program */
	uintptr_t start;
	uintptr_t end;
};

static int measure_object(struct dl_phdr_info *object, size_t size __attribute__((unused)),
			  void *argument)
{
	struct object_search *search = argument;

	search->start = UINTPTR_MAX;
	search->end = 0;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD)
			continue;
		search->start = MIN(search->start, start);
		search->end = MAX(search->end, start + segment->p_memsz);
	}
	return !search->address ||
	       (search->address >= search->start && search->address < search->end);
}

int bitmap_init(struct bitmap *bitmap, const struct dstrace_feedback_options *options,
		struct dstrace_error *error)
{
	struct object_search search = { .address = (uintptr_t)options->object };

	if (!options->bitmap || !options->bitmap_size || !powerof2(options->bitmap_size))
		return dstrace_fail(error, -EINVAL,
				    "feedback needs a bitmap whose size is a power of two");
	if (!dl_iterate_phdr(measure_object, &search))
		return dstrace_fail(error, -EINVAL,
				    "no program or library is loaded at %p; name the object by "
				    "the address of one of its functions",
				    options->object);
	*bitmap = (struct bitmap){
		.counters = options->bitmap,
		.size = options->bitmap_size,
		.start = search.start,
		.length = search.end - search.start,
	};
	return 0;
}

/* From 1 up. All that is outside the object is 0, since it moves from run to run. */
static uint64_t place_of(const struct bitmap *bitmap, uint64_t address)
{
	return address - bitmap->start < bitmap->length ? address - bitmap->start + 1 : 0;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

/* A counter's index joins these two, so that each can be worked out before the other is known. */

static uint32_t hash_start(const struct bitmap *bitmap, uint64_t place)
{
	return mix(0, place) & (bitmap->size - 1);
}

static uint32_t hash_branch(const struct bitmap *bitmap, uint64_t from, uint64_t to)
{
	return mix(mix(mix(0, from), to), 0) & (bitmap->size - 1);
}

static void count_up(uint8_t *counter, uint64_t times)
{
	*counter = MIN(*counter + times, UINT8_MAX);
}

void bitmap_add(struct bitmap *bitmap, const struct dstrace_branch *branches, size_t count)
{
	for (const struct dstrace_branch *branch = branches; branch < branches + count; branch++) {
		uint64_t from = place_of(bitmap, branch->from), to = place_of(bitmap, branch->to);

		/* An interrupt or a page fault must leave no mark. */
		if (branch->flags)
			continue;
		if (from)
			count_up(&bitmap->counters[bitmap->run ^ hash_branch(bitmap, from, to)], 1);
		bitmap->run = hash_start(bitmap, to);
	}
}

/* Adds the imprint of the first run that has none. */
static bool learn_run(struct bitmap *bitmap, const struct self_runs *runs)
{
	struct imprint imprint = { .first = bitmap->indexes.count, .keeps = -1 };
	struct dstrace_branch branches[SELF_RUN_BRANCHES];
	uint32_t number = bitmap->imprints.count;
	size_t count = number ? runs->expand(runs->context, number, branches) : 0;

	for (const struct dstrace_branch *branch = branches; branch < branches + count; branch++) {
		uint64_t from = place_of(bitmap, branch->from), to = place_of(bitmap, branch->to);
		uint32_t hash = hash_branch(bitmap, from, to);

		if (branch->flags)
			continue;
		if (imprint.keeps) {
			imprint.entry = hash;
			imprint.entry_counts = from != 0;
		} else if (from && !array_add(&bitmap->indexes, imprint.last ^ hash)) {
			return false;
		}
		imprint.keeps = 0;
		imprint.last = hash_start(bitmap, to);
	}
	imprint.count = bitmap->indexes.count - imprint.first;
	return array_add(&bitmap->met, 0) && array_add(&bitmap->imprints, imprint);
}

/*
 * Stops before a run that has no imprint, and returns how many it has added. Which run comes next
 * is unpredictable, so nothing else branches on it.
 */
static size_t add_imprints(struct bitmap *bitmap, const uint32_t *numbers, size_t count)
{
	const struct bitmap local = *bitmap; /* which no store to a counter can change */
	size_t met_count = local.met_count, done;
	uint32_t run = local.run;

	for (done = 0; done < count && numbers[done] < local.imprints.count; done++) {
		struct imprint *imprint = &local.imprints.at[numbers[done]];
		uint8_t *counter = &local.counters[run ^ imprint->entry];

		local.met.at[met_count] = numbers[done];
		met_count += imprint->times++ == 0;
		run = (run & imprint->keeps) | imprint->last;
		count_up(counter, imprint->entry_counts);
	}
	bitmap->met_count = met_count;
	bitmap->run = run;
	return done;
}

void bitmap_settle(struct bitmap *bitmap)
{
	const struct bitmap local = *bitmap;

	for (size_t i = 0; i < local.met_count; i++) {
		const struct imprint imprint = local.imprints.at[local.met.at[i]];

		local.imprints.at[local.met.at[i]].times = 0;
		for (size_t j = imprint.first; j < imprint.first + imprint.count; j++)
			count_up(&local.counters[local.indexes.at[j]], imprint.times);
	}
	bitmap->met_count = 0;
}

bool bitmap_add_runs(struct bitmap *bitmap, const struct self_runs *runs)
{
	if (runs->count && runs->era != bitmap->era) {
		bitmap_settle(bitmap);
		bitmap->era = runs->era;
		bitmap->imprints.count = bitmap->indexes.count = bitmap->met.count = 0;
	}
	for (size_t done = 0; done < runs->count;) {
		if (runs->numbers[done] < bitmap->imprints.count)
			done += add_imprints(bitmap, runs->numbers + done, runs->count - done);
		else if (!learn_run(bitmap, runs))
			return false;
	}
	return true;
}

void bitmap_release(struct bitmap *bitmap)
{
	free(bitmap->imprints.at);
	free(bitmap->indexes.at);
	free(bitmap->met.at);
}
