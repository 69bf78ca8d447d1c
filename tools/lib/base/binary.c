// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/binary.h"

void build_id_set(struct build_id *id, const void *bytes, size_t size)
{
	*id = (struct build_id){ .size = size < sizeof(id->bytes) ? size : sizeof(id->bytes) };
	memcpy(id->bytes, bytes, id->size);
}

void build_id_from_notes(struct build_id *id, const void *notes, size_t size, size_t alignment)
{
	const char *bytes = notes;
	Elf64_Nhdr note;

	for (uint64_t at = 0; at + sizeof(note) <= size;) {
		uint64_t name = at + sizeof(note), value;

		memcpy(&note, bytes + at, sizeof(note));
		value = (name + note.n_namesz + alignment - 1) & -(uint64_t)alignment;
		if (value + note.n_descsz > size)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			build_id_set(id, bytes + value, note.n_descsz);
			return;
		}
		at = (value + note.n_descsz + alignment - 1) & -(uint64_t)alignment;
	}
}

static void build_id_from_range(struct build_id *id, Elf *elf, uint64_t offset, uint64_t size,
				uint64_t alignment)
{
	Elf_Data *notes = elf_getdata_rawchunk(elf, offset, size, ELF_T_BYTE);

	if (notes)
		build_id_from_notes(id, notes->d_buf, notes->d_size, alignment == 8 ? 8 : 4);
}

/* Sections come first, because the segments of a debug file describe another file. */
void build_id_from_binary(struct build_id *id, Elf *elf)
{
	GElf_Shdr section;
	GElf_Phdr segment;

	*id = (struct build_id){ 0 };
	for (Elf_Scn *scn = NULL; !id->size && (scn = elf_nextscn(elf, scn));) {
		if (gelf_getshdr(scn, &section) && section.sh_type == SHT_NOTE)
			build_id_from_range(id, elf, section.sh_offset, section.sh_size,
					    section.sh_addralign);
	}
	for (int i = 0; !id->size && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			build_id_from_range(id, elf, segment.p_offset, segment.p_filesz,
					    segment.p_align);
	}
}

static Elf *only_if_elf(Elf *elf)
{
	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	errno = ENOEXEC;
	return NULL;
}

Elf *binary_open(const char *path, struct stat *status)
{
	Elf *elf = NULL;
	int fd;

	/* Look first: merely opening a device or a FIFO can have effects, or block. */
	if (stat(path, status))
		return NULL;
	if (!S_ISREG(status->st_mode))
		return only_if_elf(NULL);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	/* Private, because libelf rewrites the header of a section that it decompresses. */
	if (!fstat(fd, status))
		elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return only_if_elf(elf);
}

Elf *binary_open_image(void *image, size_t size)
{
	elf_version(EV_CURRENT);
	return only_if_elf(elf_memory(image, size));
}

/* Linkers put the section headers last. */
size_t binary_image_size(const void *image)
{
	const Elf32_Ehdr *narrow = image;
	const Elf64_Ehdr *wide = image;

	if (memcmp(image, ELFMAG, SELFMAG) != 0)
		return 0;
	if (narrow->e_ident[EI_CLASS] == ELFCLASS32)
		return narrow->e_shoff + (size_t)narrow->e_shnum * narrow->e_shentsize;
	return wide->e_shoff + (size_t)wide->e_shnum * wide->e_shentsize;
}

void *binary_copy_vdso(size_t *size)
{
	const void *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	void *copy;

	*size = vdso ? binary_image_size(vdso) : 0;
	copy = *size ? malloc(*size) : NULL;
	return copy ? memcpy(copy, vdso, *size) : NULL;
}
