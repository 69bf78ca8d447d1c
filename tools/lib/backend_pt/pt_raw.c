// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Opening a file of bare PT packets from another tool: one stream, of one unknown thread. */
#include <gelf.h>
#include <inttypes.h>
#include <limits.h>

#include "backend_pt/pt_backend.h"
#include "backend_pt/pt_guest.h"
#include "base/error.h"
#include "perf_read/listed.h"
#include "perf_read/reader.h"

#define PID (-1)

static bool map(struct machine *machine, const struct mapping *mapping)
{
	return mapping->start >= mapping->end || machine_map(machine, 0, PID, mapping);
}

static bool is_code(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

static struct mapping mapping_of(const GElf_Phdr *segment, uint64_t bias, const char *path)
{
	return (struct mapping){
		.start = segment->p_vaddr + bias,
		.end = segment->p_vaddr + bias + segment->p_filesz,
		.offset = segment->p_offset,
		.kind = OBJECT_FILE,
		.path = path,
	};
}

/* A core has the first page of each ELF file, and so its build id. */
static void find_build_id(Elf *core, uint64_t address, struct build_id *id)
{
	char page[CODE_PAGE_SIZE] __attribute__((aligned(8)));
	GElf_Phdr segment;
	size_t size;
	const char *bytes = elf_rawfile(core, &size);

	*id = (struct build_id){ 0 };
	for (int i = 0; bytes && gelf_getphdr(core, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_vaddr == address &&
		    segment.p_filesz >= sizeof(page) && size >= sizeof(page) &&
		    segment.p_offset <= size - sizeof(page)) {
			Elf *elf = binary_open_image(
				memcpy(page, bytes + segment.p_offset, sizeof(page)), sizeof(page));

			if (elf)
				build_id_from_binary(id, elf);
			elf_end(elf);
		}
	}
}

static uint64_t word_at(const char *words, size_t width, size_t index)
{
	uint64_t value = 0;

	memcpy(&value, words + index * width, width);
	return value;
}

/* NT_FILE has a count, a page size, then each start, end and page offset, then the paths. */
static bool map_listed_files(struct machine *machine, Elf *core, const char *note, size_t size)
{
	size_t width = gelf_getclass(core) == ELFCLASS32 ? 4 : 8;
	struct mapping mapping = { .kind = OBJECT_FILE, .path = "" };
	uint64_t count = size >= 2 * width ? word_at(note, width, 0) : 0;
	const char *path;

	if (!count || count > (size / width - 2) / 3)
		return true;
	path = note + (2 + 3 * count) * width;
	for (size_t i = 0; i < count && memchr(path, '\0', note + size - path); i++) {
		mapping.start = word_at(note, width, 2 + 3 * i);
		mapping.end = word_at(note, width, 3 + 3 * i);
		mapping.offset = word_at(note, width, 4 + 3 * i) * word_at(note, width, 1);
		if (strcmp(path, mapping.path) != 0)
			find_build_id(core, mapping.start, &mapping.build_id);
		mapping.path = path;
		if (!map(machine, &mapping))
			return false;
		path += strlen(path) + 1;
	}
	return true;
}

static bool map_noted_files(struct machine *machine, Elf *core, const GElf_Phdr *segment)
{
	Elf_Data *notes =
		elf_getdata_rawchunk(core, segment->p_offset, segment->p_filesz, ELF_T_NHDR);
	size_t at = 0, name, value;
	GElf_Nhdr note;

	while (notes && (at = gelf_getnote(notes, at, &note, &name, &value))) {
		if (note.n_type == NT_FILE)
			return map_listed_files(machine, core, (char *)notes->d_buf + value,
						note.n_descsz);
	}
	return true;
}

/* The files that a core lists give names, and the code that it leaves out. */
static bool map_core(struct machine *machine, Elf *core, const char *path)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(core, i, &segment); i++) {
		struct mapping mapping = mapping_of(&segment, 0, path);

		if (!is_code(&segment) || mapping.start >= mapping.end)
			continue;
		if (!machine_map_dumped(machine, &mapping))
			return false;
		mapping.kind = OBJECT_ANONYMOUS;
		mapping.path = "[anonymous]";
		if (!map(machine, &mapping))
			return false;
	}
	for (int i = 0; gelf_getphdr(core, i, &segment); i++) {
		if (segment.p_type == PT_NOTE && !map_noted_files(machine, core, &segment))
			return false;
	}
	return true;
}

static int map_program(struct machine *machine, Elf *elf, const struct dstrace_image *image,
		       struct dstrace_error *error)
{
	uint64_t lowest = UINT64_MAX;
	bool has_code = false;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_vaddr < lowest)
			lowest = segment.p_vaddr - segment.p_vaddr % CODE_PAGE_SIZE;
		has_code |= is_code(&segment) && segment.p_filesz;
	}
	if (!has_code)
		return dstrace_fail(
			error, -ENOEXEC,
			"%s has no code to load. Name a program, a library or a core file.",
			image->path);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		struct mapping mapping =
			mapping_of(&segment, image->base ? image->base - lowest : 0, image->path);

		if (is_code(&segment) && !map(machine, &mapping))
			return dstrace_no_memory(error);
	}
	return 0;
}

static int cannot_read(const struct dstrace_image *image, int code, struct dstrace_error *error)
{
	return dstrace_fail(error, code, "cannot read the image %s: %s", image->path,
			    part_strerror(code));
}

static int map_flat(struct dstrace_trace *trace, const struct dstrace_image *image,
		    struct dstrace_image_part wanted, struct dstrace_error *error)
{
	struct mapping mapping = { .start = image->base, .kind = OBJECT_FLAT, .path = image->path };
	uint64_t size = wanted.flags & DSTRACE_IMAGE_PART ? wanted.size : 0;
	struct part file;
	int err = part_open(&file, OUR_ROOT, image->path, NULL);

	err = err ?: trace_map_flat(trace, &file, &mapping.flat);
	part_close(&file);
	if (err)
		return cannot_read(image, err, error);
	if (!file.size)
		return dstrace_fail(error, -ENODATA, "the image %s is empty", image->path);
	if (!image->base && !(wanted.flags & DSTRACE_IMAGE_HAS_BASE))
		return dstrace_fail(
			error, -ENOEXEC,
			"the image %s is %s, so it has no addresses. If it is flat code, add that of its first byte, as in @0x401000.",
			image->path,
			wanted.flags & DSTRACE_IMAGE_PART ? "a part of a file" : "no ELF file");
	mapping.offset = wanted.flags & DSTRACE_IMAGE_PART ? wanted.offset : 0;
	if (mapping.offset >= file.size || size > file.size - mapping.offset)
		return dstrace_fail(error, -ERANGE,
				    "the image %s has only %#" PRIx64
				    " bytes. Name a part that lies within it.",
				    image->path, file.size);
	size = size ?: file.size - mapping.offset;
	if (size - 1 > UINT64_MAX - mapping.start)
		return dstrace_fail(
			error, -ERANGE,
			"at %#" PRIx64
			" the image %s would end past the last address. Check its base.",
			image->base, image->path);
	mapping.end = mapping.start + size ?: UINT64_MAX;
	return map(&trace->machine, &mapping) ? 0 : dstrace_no_memory(error);
}

static int map_image(struct dstrace_trace *trace, const struct dstrace_image *image,
		     struct dstrace_image_part wanted, struct dstrace_error *error)
{
	struct machine *machine = &trace->machine;
	struct stat status;
	GElf_Ehdr header;
	Elf *elf;
	int err;

	if (wanted.flags & ~(uint64_t)(DSTRACE_IMAGE_HAS_BASE | DSTRACE_IMAGE_PART))
		return dstrace_fail(error, -EINVAL, "the image %s has unknown flags", image->path);
	if (wanted.flags & DSTRACE_IMAGE_PART)
		return map_flat(trace, image, wanted, error);
	elf = binary_open(image->path, &status);
	if (!elf)
		return errno == ENOEXEC ? map_flat(trace, image, wanted, error)
					: cannot_read(image, -errno, error);
	if (!gelf_getehdr(elf, &header) ||
	    (header.e_machine != EM_X86_64 && header.e_machine != EM_386))
		err = dstrace_fail(error, -ENOEXEC, "the image %s is not for x86", image->path);
	else if (header.e_type != ET_CORE)
		err = map_program(machine, elf, image, error);
	else if (image->base)
		err = dstrace_fail(
			error, -EINVAL,
			"%s is a core file, which has its own addresses. Give it no base.",
			image->path);
	else
		err = map_core(machine, elf, image->path) ? 0 : dstrace_no_memory(error);
	elf_end(elf);
	return err;
}

static int check_for_psb(struct records *records, struct dstrace_error *error)
{
	for (uint64_t at = 0; at < records->file_size; at += RECORDS_VIEW_MAX - PSB_SIZE) {
		size_t size = records->file_size - at < RECORDS_VIEW_MAX ? records->file_size - at
									 : RECORDS_VIEW_MAX;
		const char *bytes;
		int err = records_view(records, at, size, &bytes, error);

		if (err)
			return err;
		if (!at && size >= strlen(FILE_MAGIC) &&
		    !memcmp(bytes, FILE_MAGIC, strlen(FILE_MAGIC)))
			return dstrace_fail(
				error, -ENOEXEC,
				"%s is a recording, not bare Processor Trace. Read it with -i.",
				records->name);
		if (psb_first((const uint8_t *)bytes, size) < size)
			return 0;
	}
	return dstrace_fail(
		error, -ENOEXEC,
		"%s has no PSB packet to start from: it is not Processor Trace, or too short a part of one.",
		records->name);
}

static int load(struct dstrace_trace *trace, const struct dstrace_raw_pt *options,
		struct dstrace_error *error)
{
	struct step step = { .type = DSTRACE_ITEM_BRANCHES,
			     .tid = PID,
			     .cpu = -1,
			     .data_size = trace->records.file_size };
	int err = check_for_psb(&trace->records, error) ?: pt_detect_guest(trace, error);

	trace_set_backend(trace, &pt_backend);
	trace->info.flags = DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL;
	listed_begin(trace);
	trace->machine.unmapped_advice =
		"some code that ran is in none of the images, and is shown as gaps. Name each one, with its base if it is position-independent.";
	trace_set_cpu(trace, options->cpu_family, options->cpu_model, options->cpu_stepping);
	for (size_t i = 0; i < options->image_count && !err; i++)
		err = map_image(trace, &options->images[i],
				options->parts ? options->parts[i]
					       : (struct dstrace_image_part){ 0 },
				error);
	if (err)
		return err;
	return listed_add_step(trace, step) ? 0 : dstrace_no_memory(error);
}

int dstrace_trace_open_raw_pt(const char *path, const struct dstrace_raw_pt *options,
			      struct dstrace_trace **trace, struct dstrace_error *error)
{
	struct dstrace_raw_pt raw;
	int err = dstrace_copy_struct(&raw, sizeof(raw), options, error);

	*trace = NULL;
	err = err ?: reader_open_path(path, true, trace, error);
	return reader_finish(trace, err ?: load(*trace, &raw, error), error);
}
