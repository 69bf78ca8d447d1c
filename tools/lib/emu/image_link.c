// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "emu/image_link.h"
#include "emu/pool.h"

#define LARGEST_PART (64 << 20)
#define WORD	     sizeof(uint64_t)
/* SHT_RELR, which older C libraries do not name. */
#define PACKED_RELOCATIONS 19

static int damaged(const struct image_part *part, struct dstrace_error *error)
{
	return dstrace_fail(error, -ENOEXEC,
			    "%s is damaged, or is not a shared object for x86-64; install it again",
			    part->path);
}

static const Elf64_Phdr *get_segments(const struct image_part *part, size_t *count)
{
	const Elf64_Phdr *segments = elf64_getphdr(part->elf);

	if (!segments || elf_getphdrnum(part->elf, count))
		*count = 0;
	return segments;
}

static bool measure(struct image *image, struct image_part *part)
{
	const Elf64_Ehdr *header = elf64_getehdr(part->elf);
	size_t count;
	const Elf64_Phdr *segments = get_segments(part, &count);

	if (!header || header->e_machine != EM_X86_64 || header->e_type != ET_DYN)
		return false;
	part->offset = image->size;
	for (const Elf64_Phdr *at = segments; at < segments + count; at++) {
		if (at->p_type != PT_LOAD)
			continue;
		if (at->p_vaddr > LARGEST_PART || at->p_memsz > LARGEST_PART ||
		    at->p_filesz > at->p_memsz)
			return false;
		part->size = MAX(part->size, roundup(at->p_vaddr + at->p_memsz, POOL_PAGE));
		image->filled = MAX(image->filled, part->offset + at->p_vaddr + at->p_filesz);
	}
	image->size += part->size;
	image->entry = image->base + part->offset + header->e_entry;
	return part->size;
}

static bool find_symbols(struct image_part *part)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(part->elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		const Elf_Data *data;

		if (!header || header->sh_type != SHT_DYNSYM)
			continue;
		data = elf_getdata(section, NULL);
		if (!data)
			return false;
		part->symbols = data->d_buf;
		part->symbol_count = data->d_size / sizeof(Elf64_Sym);
		part->names = header->sh_link;
		return true;
	}
	return false;
}

static int open_part(struct image *image, struct image_part *part, struct dstrace_error *error)
{
	part->fd = open(part->path, O_RDONLY | O_CLOEXEC);
	if (part->fd < 0)
		return dstrace_fail(error, -errno, "cannot open %s: %s", part->path,
				    strerror(errno));
	part->elf = elf_begin(part->fd, ELF_C_READ_MMAP, NULL);
	return part->elf && measure(image, part) && find_symbols(part) ? 0 : damaged(part, error);
}

static bool copy_part(const struct image *image, const struct image_part *part)
{
	size_t count;
	const Elf64_Phdr *segments = get_segments(part, &count);

	for (const Elf64_Phdr *at = segments; at < segments + count; at++) {
		if (at->p_type == PT_LOAD &&
		    pread(part->fd, image->bytes + part->offset + at->p_vaddr, at->p_filesz,
			  at->p_offset) != (ssize_t)at->p_filesz)
			return false;
	}
	return true;
}

static const char *name_of(const struct image_part *part, const Elf64_Sym *symbol)
{
	return elf_strptr(part->elf, part->names, symbol->st_name) ?: "";
}

uint64_t image_symbol(const struct image *image, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(image->parts); i++) {
		const struct image_part *part = &image->parts[i];

		for (size_t j = 0; j < part->symbol_count; j++) {
			const Elf64_Sym *symbol = &part->symbols[j];

			if (symbol->st_shndx != SHN_UNDEF && symbol->st_value < part->size &&
			    !strcmp(name_of(part, symbol), name))
				return image->base + part->offset + symbol->st_value;
		}
	}
	return 0;
}

static int resolve(const struct image *image, const struct image_part *part, size_t index,
		   uint64_t *address, struct dstrace_error *error)
{
	const Elf64_Sym *symbol;

	if (index >= part->symbol_count)
		return damaged(part, error);
	symbol = &part->symbols[index];
	if (symbol->st_shndx != SHN_UNDEF) {
		*address = image->base + part->offset + symbol->st_value;
		return 0;
	}
	*address = image_symbol(image, name_of(part, symbol));
	if (*address || ELF64_ST_BIND(symbol->st_info) == STB_WEAK)
		return 0;
	return dstrace_fail(
		error, -ENOEXEC,
		"%s needs %s, which %s does not have; build dstrace again on this system",
		part->path, name_of(part, symbol), image->parts[part == image->parts].path);
}

/* Replaces the word at @offset, or adds to it. */
static bool patch(const struct image *image, const struct image_part *part, uint64_t offset,
		  uint64_t value, bool add)
{
	uint64_t word;

	if (offset > part->size - WORD)
		return false;
	memcpy(&word, image->bytes + part->offset + offset, WORD);
	word = add ? word + value : value;
	memcpy(image->bytes + part->offset + offset, &word, WORD);
	return true;
}

static int relocate_one(const struct image *image, const struct image_part *part,
			const Elf64_Rela *entry, struct dstrace_error *error)
{
	unsigned int type = ELF64_R_TYPE(entry->r_info);
	uint64_t address = image->base + part->offset;
	int result = 0;

	if (type == R_X86_64_NONE)
		return 0;
	if (type == R_X86_64_64 || type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT)
		result = resolve(image, part, ELF64_R_SYM(entry->r_info), &address, error);
	else if (type != R_X86_64_RELATIVE)
		result = dstrace_fail(
			error, -ENOEXEC,
			"%s has a relocation of type %u, which emulation cannot apply; "
			"build it with no sanitizer, profiler or thread-local variable",
			part->path, type);
	if (!result && !patch(image, part, entry->r_offset, address + entry->r_addend, false))
		return damaged(part, error);
	return result;
}

/* An even word is a place. An odd one has a bit for each of the next 63 words. */
static bool relocate_packed(const struct image *image, const struct image_part *part,
			    const Elf_Data *data)
{
	uint64_t next = 0, start = image->base + part->offset;

	for (size_t i = 0; i + WORD <= data->d_size; i += WORD) {
		uint64_t word;

		memcpy(&word, (char *)data->d_buf + i, WORD);
		if (!(word & 1)) {
			if (!patch(image, part, word, start, true))
				return false;
			next = word + WORD;
			continue;
		}
		for (int bit = 1; bit < 64; bit++, next += WORD) {
			if ((word >> bit & 1) && !patch(image, part, next, start, true))
				return false;
		}
	}
	return true;
}

static int relocate(const struct image *image, const struct image_part *part,
		    struct dstrace_error *error)
{
	int result = 0;

	for (Elf_Scn *section = NULL; !result && (section = elf_nextscn(part->elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		const Elf_Data *data;

		if (!header || !(header->sh_flags & SHF_ALLOC))
			continue;
		if (header->sh_type == PACKED_RELOCATIONS) {
			data = elf_rawdata(section, NULL);
			if (!data || !relocate_packed(image, part, data))
				return damaged(part, error);
		} else if (header->sh_type == SHT_RELA) {
			data = elf_getdata(section, NULL);
			if (!data)
				return damaged(part, error);
			for (size_t i = 0; !result && i < data->d_size / sizeof(Elf64_Rela); i++)
				result = relocate_one(image, part, (Elf64_Rela *)data->d_buf + i,
						      error);
		}
	}
	return result;
}

static int link_parts(struct image *image, struct dstrace_error *error)
{
	struct image_part *end = image->parts + ARRAY_SIZE(image->parts);
	int result = emu_find_files(&image->files, error);
	void *bytes;

	elf_version(EV_CURRENT);
	for (struct image_part *part = image->parts; !result && part < end; part++)
		result = open_part(image, part, error);
	if (result)
		return result;
	image->size += POOL_PAGE;
	bytes = mmap(NULL, image->size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (bytes == MAP_FAILED)
		return dstrace_no_memory(error);
	image->bytes = bytes;
	for (const struct image_part *part = image->parts; !result && part < end; part++)
		result = copy_part(image, part) ? relocate(image, part, error)
						: damaged(part, error);
	return result;
}

int image_link(struct image *image, uint64_t base, struct dstrace_error *error)
{
	int result;

	/* The translator comes last, so that its entry counts and its zeros need no file. */
	*image = (struct image){
		.base = base,
		.size = POOL_PAGE,
		.parts = { { .path = image->files.decoder, .fd = -1 },
			   { .path = image->files.translator, .fd = -1 } },
	};
	result = link_parts(image, error);
	if (result)
		image_free(image);
	return result;
}

void image_free(struct image *image)
{
	if (image->bytes)
		munmap(image->bytes, image->size);
	for (size_t i = 0; i < ARRAY_SIZE(image->parts); i++) {
		elf_end(image->parts[i].elf);
		if (image->parts[i].fd >= 0)
			close(image->parts[i].fd);
	}
}
