/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The bytes of an ELF file, by the addresses that it gives them. */
#ifndef DSTRACE_PLT_SEGMENTS_H
#define DSTRACE_PLT_SEGMENTS_H

#include <gelf.h>

/* NULL unless the file has all @size of them. */
static inline const uint8_t *segment_bytes(Elf *elf, uint64_t address, uint64_t size)
{
	size_t file_size = 0;
	const char *file = elf_rawfile(elf, &file_size);
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz &&
		    size <= segment.p_filesz - within && offset <= file_size &&
		    size <= file_size - offset)
			return (const uint8_t *)file + offset;
	}
	return NULL;
}

/* In bytes. */
static inline unsigned int word_size(Elf *elf)
{
	return gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
}

/* The pointer that the file has at @address, or 0. */
static inline uint64_t segment_word(Elf *elf, uint64_t address)
{
	const uint8_t *bytes = segment_bytes(elf, address, word_size(elf));
	uint64_t word = 0;

	if (bytes)
		__builtin_memcpy(&word, bytes, word_size(elf));
	return word;
}

#endif
