// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "base/error.h"
#include "go/go_debug.h"
#include "symbols/image.h"
#include "symbols/plt.h"

/* Damage leaves a warning in @error. False if there is no memory. */
static bool load_go(struct image *image, struct dstrace_error *error)
{
	struct mapped_part go;
	int err = go_debug_open(image->file.elf, &go);

	if (err == -EBADMSG)
		dstrace_describe(
			error, err,
			"Go's table of functions in %s is damaged or of an unknown version, so names or lines are missing. Build it without -ldflags='-s -w'.",
			image->object->path);
	if (!go.elf)
		return err != -ENOMEM;
	lines_close(&image->lines);
	part_unmap(&image->debug);
	image->debug = go;
	return functions_add_symbols(&image->functions, go.elf) &&
	       lines_open(&image->lines, go.elf);
}

static int load_names(struct image *image, const struct machine *machine,
		      struct dstrace_error *error)
{
	if (!functions_add_symbols(&image->functions, image->file.elf) ||
	    !lines_open(&image->lines, image->file.elf))
		return dstrace_no_memory(error);
	if (!image->lines.ranges.count)
		image->debug = object_debug_open(image->file.elf, image->object, machine);
	if (image->debug.elf) {
		lines_close(&image->lines);
		if (!functions_add_symbols(&image->functions, image->debug.elf) ||
		    !lines_open(&image->lines, image->debug.elf))
			return dstrace_no_memory(error);
	}
	if (!image->lines.ranges.count && !load_go(image, error))
		return dstrace_no_memory(error);
	functions_sort(&image->functions);
	return functions_add_plt(&image->functions, image->file.elf) ? 0 : dstrace_no_memory(error);
}

int image_open(struct image *image, const struct object *object, const struct machine *machine,
	       struct dstrace_error *error)
{
	int err = object_file_open(&image->file, object, machine, error);

	image->object = object;
	return err ? err : load_names(image, machine, error);
}

bool image_address(const struct image *image, uint64_t offset, uint64_t *address)
{
	Elf *elf = image->file.elf;
	GElf_Phdr segment;

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = segment.p_vaddr + (offset - segment.p_offset);
			return true;
		}
	}
	return false;
}

void image_close(struct image *image)
{
	lines_close(&image->lines);
	functions_free(&image->functions);
	part_unmap(&image->debug);
	object_file_close(&image->file);
	*image = (struct image){ 0 };
}
