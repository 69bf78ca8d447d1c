// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>

#include "base/procfs.h"
#include "emu/attach_survey.h"
#include "emu/image.h"

#define POOL_NAME "/memfd:dstrace-emu"

struct listing {
	struct survey *survey;
	int memory;
	uint64_t door;
};

static bool read_image(const struct listing *listing, uint64_t base, struct found_image *image)
{
	return !memory_read(listing->memory, base + listing->door, &image->door,
			    sizeof(image->door)) &&
	       image->door.magic == DOOR_MAGIC &&
	       !memory_read(listing->memory, image->door.facts, &image->facts,
			    sizeof(image->facts)) &&
	       image->facts.base == base;
}

static int take_mapping(const struct dstrace_writer_mapping *mapping, void *context)
{
	struct span span = { mapping->start, mapping->start + mapping->length };
	const struct listing *listing = context;
	struct survey *survey = listing->survey;
	bool fits = array_add(&survey->mappings, span);
	struct found_image image;

	if (!strcmp(mapping->path, "[vdso]"))
		survey->vdso = span;
	else if (mapping->flags == MAP_SHARED &&
		 !strncmp(mapping->path, POOL_NAME, strlen(POOL_NAME)))
		fits &= array_add(&survey->pools, span);
	else if (mapping->prot == (PROT_READ | PROT_WRITE | PROT_EXEC) &&
		 span.start % IMAGE_ALIGNMENT == 0 && read_image(listing, span.start, &image))
		fits &= array_add(&survey->images, image);
	return fits ? 0 : -ENOMEM;
}

int survey_take(struct survey *survey, pid_t tid, int memory, uint64_t door)
{
	*survey = (struct survey){};
	return visit_maps(tid, true, take_mapping, &(struct listing){ survey, memory, door });
}

void survey_free(struct survey *survey)
{
	free(survey->mappings.at);
	free(survey->pools.at);
	free(survey->images.at);
	*survey = (struct survey){};
}

static bool holds(const struct span *span, uint64_t address)
{
	return address >= span->start && address < span->end;
}

bool survey_is_inside(const struct survey *survey, const struct registers *regs)
{
	for (size_t i = 0; i < survey->pools.count; i++) {
		if (holds(&survey->pools.at[i], regs->gs_base) ||
		    holds(&survey->pools.at[i], regs->fs_base))
			return true;
	}
	for (size_t i = 0; i < survey->images.count; i++) {
		const struct image_facts *facts = &survey->images.at[i].facts;

		/* A thread with no segment yet may be reading the clock in the vDSO. */
		if (regs->rip - facts->base < facts->size || regs->rsp - facts->base < facts->size)
			return true;
	}
	return false;
}

bool survey_is_free(const struct survey *survey, uint64_t start, uint64_t size)
{
	for (size_t i = 0; i < survey->mappings.count; i++) {
		if (survey->mappings.at[i].start < start + size &&
		    survey->mappings.at[i].end > start)
			return false;
	}
	return true;
}
