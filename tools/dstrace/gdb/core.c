// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "core.h"

#define FXSAVE_SIZE 512

/* Of struct elf_prstatus, which the system's headers have for one width alone. */
static const struct {
	size_t size;
	size_t tid;
	size_t registers;
} layouts[] = { { 336, 32, 112 }, { 144, 24, 72 } };

static void take_note(struct core *core, const GElf_Nhdr *note, const uint8_t *bytes)
{
	struct core_thread thread = { .general = bytes + layouts[core->is_32_bit].registers };

	if (note->n_type == NT_PRSTATUS && note->n_descsz == layouts[core->is_32_bit].size) {
		memcpy(&thread.tid, bytes + layouts[core->is_32_bit].tid, sizeof(thread.tid));
		list_add(&core->threads, thread);
	} else if (note->n_type == (core->is_32_bit ? NT_PRXFPREG : NT_FPREGSET) &&
		   note->n_descsz == FXSAVE_SIZE && core->threads.count) {
		core->threads.at[core->threads.count - 1].fxsave = bytes;
	}
}

static void take_notes(struct core *core, const GElf_Phdr *segment)
{
	Elf_Data *data =
		elf_getdata_rawchunk(core->elf, segment->p_offset, segment->p_filesz, ELF_T_NHDR);
	size_t at = 0, name, body;
	GElf_Nhdr note;

	while (data && (at = gelf_getnote(data, at, &note, &name, &body)))
		take_note(core, &note, (const uint8_t *)data->d_buf + body);
}

bool core_open(struct core *core, const char *path)
{
	struct stat status;
	GElf_Phdr segment;
	GElf_Ehdr header;

	core->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (core->fd < 0 || fstat(core->fd, &status)) {
		cli_message("cannot read %s: %s", path, strerror(errno));
		return false;
	}
	core->elf = elf_begin(core->fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(core->elf, &header) || header.e_type != ET_CORE ||
	    (header.e_machine != EM_386 && header.e_machine != EM_X86_64)) {
		cli_message("%s is no core file of an x86 program; if it is compressed, unpack it",
			    path);
		return false;
	}
	core->is_32_bit = header.e_machine == EM_386;
	for (int i = 0; gelf_getphdr(core->elf, i, &segment); i++) {
		/* A limit on its size may have cut it. */
		uint64_t left = status.st_size - MIN(segment.p_offset, (uint64_t)status.st_size);

		if (segment.p_type == PT_NOTE)
			take_notes(core, &segment);
		else if (segment.p_type == PT_LOAD && segment.p_filesz && left)
			list_add(&core->ranges,
				 (struct core_range){ segment.p_vaddr, MIN(segment.p_filesz, left),
						      segment.p_offset });
	}
	return true;
}

const struct core_thread *core_thread(const struct core *core, pid_t tid)
{
	for_each_in(thread, &core->threads) {
		if (thread->tid == tid)
			return thread;
	}
	return NULL;
}

size_t core_read(const struct core *core, uint64_t address, void *bytes, size_t size)
{
	for_each_in(range, &core->ranges) {
		uint64_t at = address - range->start;
		ssize_t count;

		if (at >= range->size)
			continue;
		count = pread(core->fd, bytes, MIN(size, range->size - at), range->offset + at);
		return MAX(count, 0);
	}
	return 0;
}
