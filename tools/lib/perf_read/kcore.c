// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#include "base/error.h"
#include "perf_read/kcore.h"

#define INT3 0xcc

static bool has_folder(const struct dstrace_trace *trace)
{
	return trace->folder >= 0 && !faccessat(trace->folder, KCORE_DIR, F_OK, 0);
}

int kcore_open(const struct dstrace_trace *trace, const char *name, struct part *part)
{
	int err = archive_open_member(&trace->finder.archive, KCORE_DIR, name, part);
	char path[32];

	if (err != -ENOENT || trace->folder < 0)
		return err;
	(void)snprintf(path, sizeof(path), KCORE_DIR "/%s", name);
	return part_open_in(part, trace->folder, path);
}

static int map_segments(struct machine *machine, Elf *core, struct bytes file)
{
	GElf_Phdr segment;
	int err = -EBADMSG;

	for (int i = 0; gelf_getphdr(core, i, &segment); i++) {
		const struct mapping mapping = {
			.start = segment.p_vaddr,
			.end = segment.p_vaddr + segment.p_filesz,
			.offset = segment.p_offset,
			.kind = OBJECT_FLAT,
			.path = KCORE_CODE,
			.flat = file,
		};

		if (segment.p_type != PT_LOAD || mapping.start >= mapping.end)
			continue;
		if (!machine_map_dumped(machine, &mapping))
			return -ENOMEM;
		if (segment.p_offset > file.size || segment.p_filesz > file.size - segment.p_offset)
			return -EBADMSG;
		err = 0;
	}
	return err;
}

static int load_code(struct dstrace_trace *trace, const struct part *part)
{
	struct bytes file;
	int err = trace_map_flat(trace, part, &file);
	Elf *core = err || !file.size ? NULL : binary_open_image(file.at, file.size);

	if (!core)
		return err ?: -EBADMSG;
	err = map_segments(&trace->machine, core, file);
	elf_end(core);
	return err;
}

/* A line is "ADDRESS TYPE NAME". Moves those of functions to the start, and returns their size. */
static size_t keep_functions(char *text, size_t size)
{
	char *kept = text, *end;

	for (char *line = text; (end = memchr(line, '\n', text + size - line)); line = end + 1) {
		const char *space = memchr(line, ' ', end - line);

		if (space && end - space > 3 && space[1] && strchr("tTwW", space[1]))
			kept = (char *)memmove(kept, line, end + 1 - line) + (end + 1 - line);
	}
	return kept - text;
}

/* The machine keeps them compressed, as a recording of ours has them. */
static int load_names(struct dstrace_trace *trace, const struct part *part)
{
	struct machine *machine = &trace->machine;
	struct mapped_part text;
	struct bytes packed;
	int err = part_map(part, &text);
	size_t size = err || !text.size ? 0 : keep_functions(text.bytes, text.size);

	packed.at = size ? arena_alloc(&machine->arena, ZSTD_compressBound(size)) : NULL;
	packed.size =
		packed.at ? ZSTD_compress(packed.at, ZSTD_compressBound(size), text.bytes, size, 1)
			  : 0;
	part_unmap(&text);
	if (!size)
		return err ?: -EBADMSG;
	return packed.at && !ZSTD_isError(packed.size) && array_add(&machine->kallsyms, packed)
		       ? 0
		       : -ENOMEM;
}

static int load_file(struct dstrace_trace *trace, const char *name,
		     int (*load)(struct dstrace_trace *, const struct part *), const char *instead,
		     struct dstrace_error *error)
{
	struct part part;
	int err = kcore_open(trace, name, &part);

	if (err == -ENOENT && !has_folder(trace))
		return 0;
	err = err ?: load(trace, &part);
	part_close(&part);
	if (!err || err == -ENOMEM)
		return err;
	return dstrace_fail(
		error, -EBADMSG,
		"cannot read " KCORE_DIR
		"/%s of %s: %s. The kernel's code is shown as %s; copy the whole folder.",
		name, trace->records.name,
		err == -EBADMSG ? "it is damaged or cut short" : part_strerror(err), instead);
}

int kcore_load(struct dstrace_trace *trace, struct dstrace_error *error)
{
	int names, code = 0;

	if (!(trace->info.flags & DSTRACE_TRACE_KERNEL))
		return 0;
	names = load_file(trace, KCORE_NAMES, load_names, "addresses", error);
	if (names != -ENOMEM && trace->machine.needs_code)
		code = load_file(trace, KCORE_CODE, load_code, "gaps", error);
	return code ?: names;
}

/* The newest bytes of the page at @address, or NULL. */
static const uint8_t *find_page(const struct machine *machine, uint64_t address)
{
	const struct code_copy *copy =
		versions_find(&machine->versions, UINT64_MAX, -1, address).copy;
	const struct dstrace_space *mapping = space_find(machine->dumped, address);
	const struct bytes *file;
	uint64_t offset;

	if (copy || !mapping)
		return copy ? copy->bytes : NULL;
	file = &mapping->object->flat;
	offset = mapping->offset + (address - mapping->start);
	return offset < file->size && file->size - offset >= CODE_PAGE_SIZE
		       ? (uint8_t *)file->at + offset
		       : NULL;
}

/* A page that was not copied is a new trampoline's, and the kernel pads those with INT3. */
static bool poke_page(struct machine *machine, uint64_t position, uint64_t address,
		      const char *bytes, size_t size)
{
	size_t offset = address % CODE_PAGE_SIZE;
	const uint8_t *old = find_page(machine, address - offset);
	struct code_copy *copy;
	uint8_t *page;

	/* The copy may have been taken after the patch. */
	if (old && !memcmp(old + offset, bytes, size))
		return true;
	if (!position)
		return versions_doubt_kernel_copy(&machine->versions, address, size);
	copy = arena_alloc(&machine->arena, sizeof(*copy) + CODE_PAGE_SIZE);
	if (!copy)
		return false;
	page = (uint8_t *)(copy + 1);
	if (old)
		memcpy(page, old, CODE_PAGE_SIZE);
	else
		memset(page, INT3, CODE_PAGE_SIZE);
	memcpy(page + offset, bytes, size);
	*copy = (struct code_copy){ position, -1, address - offset, CODE_PAGE_SIZE, .bytes = page };
	return versions_add(&machine->versions, position, -1, copy->address, copy);
}

int kcore_poke(struct dstrace_trace *trace, struct record *record, uint64_t position,
	       struct dstrace_error *error)
{
	struct text_poke_record poke;

	if (!trace->machine.dumped)
		return 0;
	if (!record_take(record, &poke, sizeof(poke)) || !record_skip(record, poke.old_size, 1) ||
	    poke.new_size > record->left)
		return records_damaged(&trace->records, record->offset, error);
	for (size_t done = 0, size; done < poke.new_size; done += size) {
		uint64_t address = poke.address + done;

		size = MIN(poke.new_size - done, CODE_PAGE_SIZE - address % CODE_PAGE_SIZE);
		if (!poke_page(&trace->machine, position, address, record->body + done, size))
			return dstrace_no_memory(error);
	}
	return 0;
}
