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

void bitmap_add(struct bitmap *bitmap, const struct dstrace_branch *branches, size_t count)
{
	for (const struct dstrace_branch *branch = branches; branch < branches + count; branch++) {
		uint64_t from = place_of(bitmap, branch->from), to = place_of(bitmap, branch->to);

		/* An interrupt or a page fault must leave no mark. */
		if (branch->flags)
			continue;
		if (from) {
			uint64_t hash = mix(mix(mix(0, bitmap->run), from), to);
			uint8_t *counter = &bitmap->counters[hash & (bitmap->size - 1)];

			*counter += *counter < UINT8_MAX;
		}
		bitmap->run = to;
	}
}
