// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "keep/former_text.h"
#include "keep/mapped_file.h"

#define PAGE_START(address) ((address) & ~4095ULL)

struct search {
	pid_t tid;
	mapping_visitor *visit;
	void *context;
	struct dstrace_writer_mapping previous;
	char path[PATH_MAX]; /* of that */
	bool previous_is_done;
};

static bool is_file(const struct dstrace_writer_mapping *mapping)
{
	return mapping->inode && *mapping->path == '/' && !strstr(mapping->path, DELETED);
}

static bool is_code_in_memory(const struct dstrace_writer_mapping *mapping)
{
	return (mapping->prot & PROT_EXEC) && *mapping->path != '[' && !is_file(mapping);
}

/* Whether @mapping can be of @segment. What is read-only may have been writable. */
static bool is_of_segment(const struct dstrace_writer_mapping *mapping, const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && mapping->offset >= PAGE_START(segment->p_offset) &&
	       mapping->offset < segment->p_offset + segment->p_filesz &&
	       !(mapping->prot & PROT_EXEC) == !(segment->p_flags & PF_X) &&
	       (!(mapping->prot & PROT_WRITE) || (segment->p_flags & PF_W));
}

/* Sets the range and offset of @text to the part of @memory that the file's code would have. */
static bool find_overlap(Elf *elf, uint64_t bias, const struct dstrace_writer_mapping *memory,
			 struct dstrace_writer_mapping *text)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t start = bias + PAGE_START(segment.p_vaddr);
		uint64_t end = PAGE_START(bias + segment.p_vaddr + segment.p_filesz + 4095);

		text->start = MAX(start, memory->start);
		end = MIN(end, memory->start + memory->length);
		text->length = end - text->start;
		text->offset = PAGE_START(segment.p_offset) + (text->start - start);
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && text->start < end)
			return true;
	}
	return false;
}

static bool find_text(pid_t tid, const struct dstrace_writer_mapping *neighbour,
		      const struct dstrace_writer_mapping *memory,
		      struct dstrace_writer_mapping *text)
{
	struct mapped_part mapped = { 0 };
	struct stat status;
	GElf_Phdr segment;
	bool found = false;
	struct part file;

	if (!is_file(neighbour) || !is_code_in_memory(memory) ||
	    mapped_file_open(&file, &status, tid, neighbour, INT64_MAX, &(struct neighbours){ 0 }))
		return false;
	part_map_elf(&file, &mapped);
	part_close(&file);
	*text = *neighbour;
	text->prot = PROT_READ | PROT_EXEC;
	for (int i = 0; mapped.elf && !found && gelf_getphdr(mapped.elf, i, &segment); i++) {
		uint64_t bias =
			neighbour->start - neighbour->offset + segment.p_offset - segment.p_vaddr;

		found = is_of_segment(neighbour, &segment) &&
			find_overlap(mapped.elf, bias, memory, text);
	}
	part_unmap(&mapped);
	return found;
}

static int visit_pair(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct search *search = argument;
	struct dstrace_writer_mapping text;
	bool from_below = find_text(search->tid, &search->previous, mapping, &text);
	int result = 0;

	if (from_below || (!search->previous_is_done &&
			   find_text(search->tid, mapping, &search->previous, &text)))
		result = search->visit(&text, search->context);
	(void)snprintf(search->path, sizeof(search->path), "%s", mapping->path);
	search->previous = *mapping;
	search->previous.path = search->path;
	search->previous_is_done = from_below;
	return result;
}

int visit_former_text(pid_t tid, mapping_visitor *visit, void *context)
{
	struct search search = { tid, visit, context, .previous.path = "" };

	return visit_maps(tid, true, visit_pair, &search);
}
