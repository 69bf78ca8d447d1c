// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "base/search.h"
#include "plt/got.h"
#include "plt/segments.h"

struct relocations {
	Elf_Data *entries;
	bool have_addends;
	Elf_Data *symbols;
	Elf_Data *names;
};

static bool read_entry(Elf *elf, const struct relocations *table, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (table->have_addends)
		return gelf_getrela(table->entries, index, rela);
	if (!gelf_getrel(table->entries, index, &rel))
		return false;
	*rela = (GElf_Rela){ rel.r_offset, rel.r_info, (int64_t)segment_word(elf, rel.r_offset) };
	return true;
}

static const char *name_of(const struct relocations *table, const GElf_Rela *rela)
{
	const Elf_Data *names = table->names;
	const char *name;
	GElf_Sym symbol;

	if (!names || !names->d_buf ||
	    !gelf_getsym(table->symbols, GELF_R_SYM(rela->r_info), &symbol) ||
	    symbol.st_name >= names->d_size)
		return NULL;
	name = (const char *)names->d_buf + symbol.st_name;
	return *name && memchr(name, 0, names->d_size - symbol.st_name) ? name : NULL;
}

static bool add_slots(struct got *got, Elf *elf, const struct relocations *table)
{
	GElf_Ehdr header;
	GElf_Rela rela;

	if (!gelf_getehdr(elf, &header))
		return true;
	for (int i = 0; read_entry(elf, table, i, &rela); i++) {
		struct got_slot slot = { .address = rela.r_offset };
		unsigned int type = GELF_R_TYPE(rela.r_info);

		/* i386 has the same numbers for the other two. */
		if (type == (header.e_machine == EM_386 ? R_386_IRELATIVE : R_X86_64_IRELATIVE)) {
			slot.kind = SLOT_OF_IFUNC;
			slot.resolver = rela.r_addend;
		} else if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) {
			slot.kind = type == R_X86_64_JUMP_SLOT ? SLOT_OF_PLT : SLOT_SHARED;
			slot.name = name_of(table, &rela);
		}
		if ((slot.name || slot.resolver) && !array_add(&got->slots, slot))
			return false;
	}
	return true;
}

static bool read_sections(struct got *got, Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		struct relocations table = { 0 };
		GElf_Shdr header, symbols;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
		    (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
			continue;
		table.entries = elf_getdata(section, NULL);
		table.have_addends = header.sh_type == SHT_RELA;
		if (gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols)) {
			table.symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
			table.names = elf_getdata(elf_getscn(elf, symbols.sh_link), NULL);
		}
		if (!add_slots(got, elf, &table))
			return false;
	}
	return true;
}

/* With a @size of 0, up to the end of the segment. */
static Elf_Data *data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type)
{
	size_t entry = gelf_fsize(elf, type, 1, EV_CURRENT);
	GElf_Phdr segment;

	for (int i = 0; address && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t within = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz)
			return elf_getdata_rawchunk(
				elf, (int64_t)(segment.p_offset + within),
				(size ?: segment.p_filesz - within) / entry * entry, type);
	}
	return NULL;
}

static void read_tags(Elf *elf, uint64_t tags[DT_NUM])
{
	GElf_Phdr segment;
	GElf_Dyn tag;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		Elf_Data *data = segment.p_type == PT_DYNAMIC ? data_at(elf, segment.p_vaddr,
									segment.p_filesz, ELF_T_DYN)
							      : NULL;

		for (int j = 0; gelf_getdyn(data, j, &tag) && tag.d_tag != DT_NULL; j++) {
			if (tag.d_tag > 0 && tag.d_tag < DT_NUM)
				tags[tag.d_tag] = tag.d_un.d_val;
		}
	}
}

/* As the loader does, for a file whose section headers have been stripped. */
static bool read_tagged(struct got *got, Elf *elf, const uint64_t tags[DT_NUM])
{
	const struct {
		uint64_t address, size;
		bool have_addends;
	} lists[] = {
		{ tags[DT_JMPREL], tags[DT_PLTRELSZ], tags[DT_PLTREL] == DT_RELA },
		{ tags[DT_RELA], tags[DT_RELASZ], true },
		{ tags[DT_REL], tags[DT_RELSZ], false },
	};
	struct relocations table = {
		.symbols = data_at(elf, tags[DT_SYMTAB], 0, ELF_T_SYM),
		.names = data_at(elf, tags[DT_STRTAB], tags[DT_STRSZ], ELF_T_BYTE),
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		table.have_addends = lists[i].have_addends;
		table.entries = data_at(elf, lists[i].address, lists[i].size,
					table.have_addends ? ELF_T_RELA : ELF_T_REL);
		if (lists[i].size && !add_slots(got, elf, &table))
			return false;
	}
	return true;
}

bool got_read(struct got *got, Elf *elf)
{
	uint64_t tags[DT_NUM] = { 0 };
	bool fits;

	read_tags(elf, tags);
	got->base = tags[DT_PLTGOT];
	fits = elf_nextscn(elf, NULL) ? read_sections(got, elf) : read_tagged(got, elf, tags);
	array_sort(&got->slots, compare_keys);
	return fits;
}

const struct got_slot *got_find(const struct got *got, uint64_t address)
{
	const struct got_slot *slot = array_floor(&got->slots, address);

	return slot && slot->address == address ? slot : NULL;
}
