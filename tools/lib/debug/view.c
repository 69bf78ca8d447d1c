// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "debug/view.h"

static Elf_Scn *add_section(struct view *view, char **next_name, const struct view_section *wanted,
			    GElf_Word type)
{
	GElf_Shdr header = { .sh_name = *next_name - view->names,
			     .sh_type = type,
			     .sh_size = reader_left(&wanted->bytes),
			     .sh_addralign = 1 };
	Elf_Scn *section = elf_newscn(view->elf);
	Elf_Data *data = elf_newdata(section);

	if (!data || header.sh_name + strlen(wanted->name) >= sizeof(view->names) ||
	    !gelf_update_shdr(section, &header))
		return NULL;
	*next_name = stpcpy(*next_name, wanted->name) + 1;
	data->d_buf = (void *)wanted->bytes.at;
	data->d_size = header.sh_size;
	data->d_align = 1;
	return section;
}

static bool compose(struct view *view, int fd, Elf *model, const struct view_section *sections,
		    size_t count)
{
	const uint8_t *names = (const uint8_t *)view->names;
	struct view_section table = { ".shstrtab", { names, names + sizeof(view->names) } };
	char *next_name = view->names + 1;
	GElf_Ehdr header;

	view->elf = elf_begin(fd, ELF_C_WRITE, NULL);
	if (!view->elf || !gelf_getehdr(model, &header) ||
	    !gelf_newehdr(view->elf, gelf_getclass(model)))
		return false;
	header.e_phnum = header.e_shnum = 0;
	header.e_phoff = header.e_shoff = 0;
	header.e_shstrndx = 1;
	if (!gelf_update_ehdr(view->elf, &header) ||
	    !add_section(view, &next_name, &table, SHT_STRTAB))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (reader_left(&sections[i].bytes) &&
		    !add_section(view, &next_name, &sections[i], SHT_PROGBITS))
			return false;
	}
	return true;
}

bool view_open(struct view *view, Elf *model, const struct view_section *sections, size_t count)
{
	/* libelf wants a file for a new Elf, though nothing is written to it. */
	int fd = memfd_create("dstrace", MFD_CLOEXEC);

	*view = (struct view){ 0 };
	if (fd < 0)
		return false;
	if (compose(view, fd, model, sections, count) && !elf_cntl(view->elf, ELF_C_FDDONE))
		view->dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, NULL);
	close(fd);
	if (!view->dwarf)
		view_close(view);
	return view->dwarf;
}

void view_close(struct view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	*view = (struct view){ 0 };
}

static bool copy_segments(Elf *to, Elf *from)
{
	GElf_Phdr segment;
	size_t count;

	if (elf_getphdrnum(from, &count) || !gelf_newphdr(to, count))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (!gelf_getphdr(from, i, &segment) || !gelf_update_phdr(to, i, &segment))
			return false;
	}
	return true;
}

int view_write(Elf *model, const struct view_section *section)
{
	int fd = memfd_create("dstrace", MFD_CLOEXEC);
	struct view view = { 0 };
	bool written = fd >= 0 && compose(&view, fd, model, section, 1) &&
		       copy_segments(view.elf, model) && elf_update(view.elf, ELF_C_WRITE) > 0;

	view_close(&view);
	if (!written && fd >= 0)
		close(fd);
	return written ? fd : -1;
}
