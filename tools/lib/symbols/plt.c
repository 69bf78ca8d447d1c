// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A PLT stub has no symbol. It jumps through a slot of the GOT, and the
 * relocation of that slot names the function.
 */
#include <gelf.h>
#include <stdio.h>

#include "base/search.h"
#include "symbols/plt.h"

struct slot {
	uint64_t address;
	const char *name;
};

struct plt_reader {
	Elf *elf;
	struct functions *functions;
	ARRAY(struct slot) slots;
	uint64_t got; /* what %ebx holds in 32-bit position-independent code */
};

static bool read_relocation(Elf_Data *data, const GElf_Shdr *table, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (table->sh_type == SHT_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}

static const char *target_of(const struct plt_reader *reader, const GElf_Shdr *table,
			     const GElf_Rela *rela)
{
	Elf_Scn *symbols = elf_getscn(reader->elf, table->sh_link);
	const struct function *resolver;
	GElf_Shdr header;
	GElf_Sym symbol;

	/* i386 has the same numbers for the first two. */
	switch (GELF_R_TYPE(rela->r_info)) {
	case R_X86_64_JUMP_SLOT:
	case R_X86_64_GLOB_DAT:
		if (!gelf_getshdr(symbols, &header) ||
		    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(rela->r_info), &symbol))
			return NULL;
		return elf_strptr(reader->elf, header.sh_link, symbol.st_name);
	case R_X86_64_IRELATIVE:
		resolver = functions_find(reader->functions, rela->r_addend);
		return resolver && resolver->start == (uint64_t)rela->r_addend ? resolver->name
									       : NULL;
	default:
		return NULL;
	}
}

static bool add_slots(struct plt_reader *reader, Elf_Data *data, const GElf_Shdr *table)
{
	GElf_Rela rela;

	for (int i = 0; read_relocation(data, table, i, &rela); i++) {
		struct slot slot = { rela.r_offset, target_of(reader, table, &rela) };

		if (slot.name && !array_add(&reader->slots, slot))
			return false;
	}
	return true;
}

/* The slot that the 8 or 16 bytes of @code at @address jump through, or 0. */
static uint64_t slot_of(const struct plt_reader *reader, const uint8_t *code, size_t size,
			uint64_t address)
{
	enum {
		BND = 0xf2,
		INDIRECT = 0xff,
		JMP_ABSOLUTE = 0x25,
		JMP_EBX = 0xa3,
		LENGTH = 6
	};
	size_t at = memcmp(code, "\xf3\x0f\x1e", 3) ? 0 : 4; /* endbr */
	int32_t displacement;

	at += code[at] == BND;
	if (at + LENGTH > size || code[at] != INDIRECT)
		return 0;
	memcpy(&displacement, code + at + 2, sizeof(displacement));
	if (code[at + 1] == JMP_EBX)
		return reader->got + displacement;
	if (code[at + 1] != JMP_ABSOLUTE)
		return 0;
	return gelf_getclass(reader->elf) == ELFCLASS32 ? (uint32_t)displacement
							: address + at + LENGTH + displacement;
}

/* Linkers do not agree on sh_entsize. A stub is 16 bytes, or 8 if it is a bare jump. */
static bool add_stubs(struct plt_reader *reader, const Elf_Data *data, uint64_t address)
{
	const uint8_t *code = data->d_buf;
	size_t size;

	for (size_t at = 0; at + 8 <= data->d_size; at += size) {
		bool bare = code[at + 7] == 0x90 && (code[at] == 0xf2 || code[at + 6] == 0x66);
		const struct slot *slot;
		uint64_t target;
		char name[1024];

		size = bare || at + 16 > data->d_size ? 8 : 16;
		target = slot_of(reader, code + at, size, address + at);
		slot = array_floor(&reader->slots, target);
		if (!slot || slot->address != target)
			continue;
		(void)snprintf(name, sizeof(name), "%s@plt", slot->name);
		if (!functions_add(reader->functions,
				   (struct function){ .start = address + at,
						      .end = address + at + size,
						      .name = name,
						      .sized = true },
				   sizeof(name)))
			return false;
	}
	return true;
}

static const char *read_section(Elf *elf, Elf_Scn *scn, GElf_Shdr *header)
{
	size_t names;

	if (!gelf_getshdr(scn, header) || elf_getshdrstrndx(elf, &names))
		return NULL;
	return elf_strptr(elf, names, header->sh_name);
}

static bool read_slots(struct plt_reader *reader)
{
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(reader->elf, scn));) {
		GElf_Shdr header;
		const char *name = read_section(reader->elf, scn, &header);

		if (!name)
			continue;
		if (!strcmp(name, ".got.plt") || (!reader->got && !strcmp(name, ".got")))
			reader->got = header.sh_addr;
		if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
		    !add_slots(reader, elf_getdata(scn, NULL), &header))
			return false;
	}
	array_sort(&reader->slots, compare_keys);
	return true;
}

bool functions_add_plt(struct functions *functions, Elf *elf)
{
	struct plt_reader reader = { .elf = elf, .functions = functions };
	bool added = read_slots(&reader);

	for (Elf_Scn *scn = NULL; added && (scn = elf_nextscn(elf, scn));) {
		GElf_Shdr header;
		const char *name = read_section(elf, scn, &header);
		const Elf_Data *data;

		if (!name || strncmp(name, ".plt", strlen(".plt")) != 0)
			continue;
		data = elf_getdata(scn, NULL);
		if (data && data->d_buf)
			added = add_stubs(&reader, data, header.sh_addr);
	}
	free(reader.slots.at);
	functions_sort(functions);
	return added;
}
