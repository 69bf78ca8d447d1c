// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "base/error.h"
#include "symbols/debug_file.h"
#include "symbols/image.h"

#define NO_NAMES "Its code is shown as offsets"

static int load_names(struct image *image, const char *path, struct dstrace_error *error)
{
	if (!functions_add_symbols(&image->functions, image->elf) ||
	    !lines_open(&image->lines, image->elf))
		return dstrace_no_memory(error);
	if (!image->lines.ranges.count)
		image->debug = debug_file_open(image->elf, path);
	if (image->debug) {
		lines_close(&image->lines);
		if (!functions_add_symbols(&image->functions, image->debug) ||
		    !lines_open(&image->lines, image->debug))
			return dstrace_no_memory(error);
	}
	functions_sort(&image->functions);
	return functions_add_plt(&image->functions, image->elf) ? 0 : dstrace_no_memory(error);
}

static bool has_build_id(Elf *elf, const struct build_id *wanted)
{
	struct build_id id;

	build_id_from_binary(&id, elf);
	return build_id_equal(&id, wanted);
}

static bool is_later(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec : a->tv_nsec > b->tv_nsec;
}

int image_open_file(struct image *image, const struct object *object,
		    const struct timespec *recorded, struct dstrace_error *error)
{
	struct stat status;

	image->elf = binary_open(object->path, &status);
	if (!image->elf)
		return dstrace_fail(error, -errno, "cannot read %s: %s. " NO_NAMES ".",
				    object->path,
				    errno == ENOEXEC ? "it is no ELF file" : strerror(errno));
	if (object->build_id.size && !has_build_id(image->elf, &object->build_id))
		return dstrace_fail(
			error, -ESTALE,
			"%s has changed since it was recorded: its build id differs. " NO_NAMES
			"; put the recorded build back for names.",
			object->path);
	if (!object->build_id.size && is_later(&status.st_mtim, recorded))
		return dstrace_fail(
			error, -ESTALE,
			"%s is newer than the recording, which has no build id for it. " NO_NAMES
			"; record again for names.",
			object->path);
	return load_names(image, object->path, error);
}

/* Takes over @memory, which may be NULL. */
static bool try_vdso(struct image *image, void *memory, size_t size, const struct build_id *id)
{
	image->memory = memory;
	image->elf = memory ? binary_open_image(memory, size) : NULL;
	if (image->elf && id->size && has_build_id(image->elf, id))
		return true;
	image_close(image);
	return false;
}

int image_open_vdso(struct image *image, const struct object *object, const struct machine *machine,
		    struct dstrace_error *error)
{
	size_t size;
	void *copy;

	for (size_t i = 0; i < machine->vdso_images.count; i++) {
		const struct bytes *saved = &machine->vdso_images.at[i];

		/* libelf may write to it. */
		copy = malloc(saved->size);
		if (copy && try_vdso(image, memcpy(copy, saved->at, saved->size), saved->size,
				     &object->build_id))
			return load_names(image, object->path, error);
	}
	/* perf saves no image, but it may have recorded on this kernel. */
	copy = binary_copy_vdso(&size);
	if (try_vdso(image, copy, size, &object->build_id))
		return load_names(image, object->path, error);
	return dstrace_fail(error, -ESTALE, "the recording has no copy of its %s. " NO_NAMES ".",
			    object->path);
}

static bool offset_to_address(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = segment.p_vaddr + (offset - segment.p_offset);
			return true;
		}
	}
	return false;
}

void image_describe(const struct image *image, struct dstrace_location *location)
{
	const struct function *function;
	uint64_t address;

	if (!image->elf || !offset_to_address(image->elf, location->offset, &address))
		return;
	function = functions_find(&image->functions, address);
	if (function) {
		location->function = function->name;
		location->function_offset = address - function->start;
	}
	location->file = lines_find(&image->lines, address, &location->line);
}

void image_close(struct image *image)
{
	lines_close(&image->lines);
	functions_free(&image->functions);
	elf_end(image->debug);
	elf_end(image->elf);
	free(image->memory);
	*image = (struct image){ 0 };
}
