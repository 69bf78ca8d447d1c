// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "go/memory.h"

/* Each writable one is copied, and linkers make fewer than ten. */
#define MOST_SEGMENTS 32

const struct go_segment *go_segment_at(const struct go_memory *memory, uint64_t address)
{
	for (size_t i = 0; i < memory->segments.count; i++) {
		const struct go_segment *segment = &memory->segments.at[i];

		if (address - segment->address < segment->bytes.size)
			return segment;
	}
	return NULL;
}

struct go_bytes go_bytes_at(const struct go_memory *memory, uint64_t address)
{
	const struct go_segment *segment = go_segment_at(memory, address);

	return segment ? go_skip(segment->bytes, address - segment->address)
		       : (struct go_bytes){ 0 };
}

static void apply(struct go_memory *memory, const Elf64_Rela *relocation, struct go_bytes symbols)
{
	const struct go_segment *segment = go_segment_at(memory, relocation->r_offset);
	uint64_t symbol = ELF64_R_SYM(relocation->r_info) * sizeof(Elf64_Sym);
	uint64_t type = ELF64_R_TYPE(relocation->r_info), value = relocation->r_addend;

	if (type == R_X86_64_64)
		value += go_number(symbols, symbol + offsetof(Elf64_Sym, st_value), sizeof(value));
	else if (type != R_X86_64_RELATIVE)
		return;
	if (segment && segment->relocated &&
	    go_bytes_at(memory, relocation->r_offset).size >= sizeof(value))
		memcpy(segment->relocated + (relocation->r_offset - segment->address), &value,
		       sizeof(value));
}

/* Some linkers leave zeros where a pointer will be. On i386 the value is always in place. */
static void relocate(struct go_memory *memory, struct go_bytes dynamic)
{
	uint64_t values[DT_RELASZ + 1] = { 0 }, tag, size;
	struct go_bytes list;
	Elf64_Rela relocation;

	for (; (tag = go_number(dynamic, 0, 8)); dynamic = go_skip(dynamic, sizeof(Elf64_Dyn))) {
		if (tag < ARRAY_SIZE(values))
			values[tag] = go_number(dynamic, 8, 8);
	}
	list = go_bytes_at(memory, values[DT_RELA]);
	size = MIN(list.size, values[DT_RELASZ]);
	for (uint64_t at = 0; list.at && at + sizeof(relocation) <= size;
	     at += sizeof(relocation)) {
		memcpy(&relocation, list.at + at, sizeof(relocation));
		apply(memory, &relocation, go_bytes_at(memory, values[DT_SYMTAB]));
	}
}

static bool add_segment(struct go_memory *memory, const GElf_Phdr *header, struct go_bytes file)
{
	struct go_segment segment = { header->p_vaddr, go_skip(file, header->p_offset),
				      .executable = header->p_flags & PF_X };

	segment.bytes.size = MIN(segment.bytes.size, header->p_filesz);
	if (!segment.bytes.size || memory->segments.count == MOST_SEGMENTS)
		return true;
	if (header->p_flags & PF_W) {
		segment.relocated = malloc(segment.bytes.size);
		if (!segment.relocated)
			return false;
		segment.bytes.at = memcpy(segment.relocated, segment.bytes.at, segment.bytes.size);
	}
	if (array_add(&memory->segments, segment))
		return true;
	free(segment.relocated);
	return false;
}

bool go_memory_open(struct go_memory *memory, Elf *elf)
{
	size_t size = 0;
	const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
	uint64_t dynamic = 0;
	GElf_Phdr header;

	memory->word = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;
	for (int i = 0; file && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_DYNAMIC)
			dynamic = header.p_vaddr;
		if (header.p_type == PT_LOAD &&
		    !add_segment(memory, &header, (struct go_bytes){ file, size }))
			return false;
	}
	if (dynamic && memory->word == 8)
		relocate(memory, go_bytes_at(memory, dynamic));
	return true;
}

void go_memory_close(struct go_memory *memory)
{
	for (size_t i = 0; i < memory->segments.count; i++)
		free(memory->segments.at[i].relocated);
	free(memory->segments.at);
}
