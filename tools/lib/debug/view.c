// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A view is a real ELF file whose sections have one byte each, and are then pointed at their
 * content. A copy would not do: each unit of a package needs all its strings.
 */
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/binary.h"
#include "debug/sections.h"
#include "debug/view.h"

struct writer {
	Elf *elf;
	char names[192]; /* of the sections */
	size_t names_size;
};

static bool add_section(struct writer *writer, const char *name, GElf_Word type, const void *bytes,
			size_t size)
{
	GElf_Shdr header = { .sh_name = writer->names_size, .sh_type = type };
	Elf_Scn *section = elf_newscn(writer->elf);
	Elf_Data *data = elf_newdata(section);

	writer->names_size += strlen(name) + 1;
	if (!data || writer->names_size > sizeof(writer->names))
		return false;
	memcpy(writer->names + header.sh_name, name, strlen(name) + 1);
	data->d_buf = (void *)bytes;
	data->d_size = size;
	data->d_align = 1;
	return gelf_update_shdr(section, &header);
}

static bool begin_file(struct writer *writer, int fd, Elf *model)
{
	GElf_Ehdr header;

	*writer = (struct writer){ .elf = elf_begin(fd, ELF_C_WRITE, NULL), .names_size = 1 };
	if (!writer->elf || !gelf_getehdr(model, &header) ||
	    !gelf_newehdr(writer->elf, gelf_getclass(model)))
		return false;
	header.e_phnum = header.e_shnum = 0;
	header.e_phoff = header.e_shoff = 0;
	header.e_shstrndx = 1;
	return gelf_update_ehdr(writer->elf, &header) &&
	       add_section(writer, ".shstrtab", SHT_STRTAB, writer->names, sizeof(writer->names));
}

/* Returns the size of the file, or -1. */
static ssize_t write_outline(struct view *view, Elf *model, const struct view_section *sections,
			     size_t count)
{
	int fd = memfd_create("dstrace", MFD_CLOEXEC);
	struct writer writer;
	ssize_t size = -1;
	bool good;

	if (fd < 0)
		return -1;
	good = begin_file(&writer, fd, model);
	for (size_t i = 0; i < count && good; i++)
		good = add_section(&writer, sections[i].name, SHT_PROGBITS, "", 1);
	if (good && elf_update(writer.elf, ELF_C_WRITE) > 0)
		size = pread(fd, view->outline, sizeof(view->outline), 0);
	elf_end(writer.elf);
	close(fd);
	return size;
}

bool view_open(struct view *view, Elf *model, const struct view_section *sections, size_t count)
{
	ssize_t size = write_outline(view, model, sections, count);
	bool good;

	view->elf = size > 0 ? binary_open_image(view->outline, size) : NULL;
	good = view->elf;
	for (size_t i = 0; i < count && good; i++)
		good = section_point_at(debug_section(view->elf, sections[i].name),
					sections[i].bytes);
	view->dwarf = good ? dwarf_begin_elf(view->elf, DWARF_C_READ, NULL) : NULL;
	if (!view->dwarf)
		view_close(view);
	return view->dwarf;
}

void view_close(struct view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	view->dwarf = NULL;
	view->elf = NULL;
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
	struct writer writer = { 0 };
	bool written = fd >= 0 && begin_file(&writer, fd, model) &&
		       add_section(&writer, section->name, SHT_PROGBITS, section->bytes.at,
				   reader_left(&section->bytes)) &&
		       copy_segments(writer.elf, model) && elf_update(writer.elf, ELF_C_WRITE) > 0;

	elf_end(writer.elf);
	if (!written && fd >= 0)
		close(fd);
	return written ? fd : -1;
}
