// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>
#include <zstd.h>

#include "debug/sections.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* NULL also for a section that has no content in this file. */
static const char *name_of(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	return !elf_getshdrstrndx(elf, &names) && gelf_getshdr(section, header) &&
			       header->sh_type != SHT_NOBITS
		       ? elf_strptr(elf, names, header->sh_name)
		       : NULL;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

Elf_Scn *debug_section_after(Elf *elf, Elf_Scn *section, const char *name)
{
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *found = name_of(elf, section, &header);

		if (found && (!strcmp(found, name) ||
			      (starts_with(found, ".z") && !strcmp(found + 2, name + 1))))
			return section;
	}
	return NULL;
}

Elf_Scn *debug_section(Elf *elf, const char *name)
{
	return debug_section_after(elf, NULL, name);
}

struct reader section_bytes(Elf_Scn *section)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	if (!data || !data->d_buf || data->d_type == ELF_T_CHDR)
		return (struct reader){ 0 };
	return (struct reader){ data->d_buf, (const uint8_t *)data->d_buf + data->d_size };
}

/* libdw 0.188 takes the one description of a section's data, and 0.192 the other. */
bool section_point_at(Elf_Scn *section, struct reader bytes)
{
	Elf_Data *both[] = { elf_getdata(section, NULL), elf_rawdata(section, NULL) };
	GElf_Shdr header;

	if (!both[0] || !both[1] || !gelf_getshdr(section, &header))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(both); i++) {
		both[i]->d_buf = (void *)bytes.at;
		both[i]->d_size = reader_left(&bytes);
		both[i]->d_type = ELF_T_BYTE;
	}
	header.sh_size = reader_left(&bytes);
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	return gelf_update_shdr(section, &header);
}

bool section_replace(Elf_Scn *section, void *bytes, size_t size, section_buffers_t *buffers)
{
	if (array_add(buffers, bytes))
		return section_point_at(section, (struct reader){ bytes, (uint8_t *)bytes + size });
	free(bytes);
	return false;
}

/* libelf does this itself only from 0.189 on, and only if it was built with zstd. */
static bool unpack_zstd(Elf *elf, Elf_Scn *section, section_buffers_t *buffers)
{
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	const Elf_Data *data = elf_getdata(section, NULL);
	GElf_Chdr header;
	void *bytes;

	if (!data || !gelf_getchdr(section, &header) || header.ch_type != ELFCOMPRESS_ZSTD ||
	    header.ch_size > PTRDIFF_MAX)
		return false;
	bytes = malloc(header.ch_size ?: 1);
	if (bytes && ZSTD_decompress(bytes, header.ch_size, (const char *)data->d_buf + skipped,
				     data->d_size - skipped) == header.ch_size)
		return section_replace(section, bytes, header.ch_size, buffers);
	free(bytes);
	return false;
}

static bool is_read(const char *name)
{
	static const char *const kinds[] = { "abbrev", "addr", "cu_index", "frame",
					     "info",   "line", "ranges",   "rnglists",
					     "str",    "sup",  "types" };

	if (!starts_with(name, ".debug_") && !starts_with(name, ".zdebug_"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (starts_with(strchr(name, '_') + 1, kinds[i]))
			return true;
	}
	return false;
}

static bool unpack(Elf *elf, Elf_Scn *section, const char *name, const GElf_Shdr *header,
		   section_buffers_t *buffers)
{
	if (header->sh_flags & SHF_COMPRESSED)
		return elf_compress(section, 0, 0) > 0 || unpack_zstd(elf, section, buffers);
	if (starts_with(name, ".z"))
		return elf_compress_gnu(section, 0, 0) > 0;
	return !header->sh_size || elf_getdata(section, NULL);
}

const char *sections_unpack(Elf *elf, section_buffers_t *buffers)
{
	const char *damaged = NULL;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = name_of(elf, section, &header);

		if (name && is_read(name) && !unpack(elf, section, name, &header, buffers))
			damaged = damaged ?: name;
	}
	return damaged;
}

void section_buffers_free(section_buffers_t *buffers)
{
	for (size_t i = 0; i < buffers->count; i++)
		free(buffers->at[i]);
	free(buffers->at);
	*buffers = (section_buffers_t){ 0 };
}
