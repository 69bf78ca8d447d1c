// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "base/error.h"
#include "symbols/image.h"
#include "symbols/plt.h"
#include "symbols/split.h"

static int load_names(struct image *image, const struct machine *machine,
		      struct dstrace_error *error)
{
	struct debug_search search = object_debug_search(&image->file, image->object, machine);

	if (image->options) {
		search.warn = image->options->warn;
		search.warn_context = image->options->context;
	}
	image->debug = debug_info_open(image->file.elf, &search);
	if (!image->debug || !lines_open(&image->lines, image->debug))
		return dstrace_no_memory(error);
	for (Elf *const *table = debug_info_symbols(image->debug); *table; table++) {
		if (!functions_add_symbols(&image->functions, *table))
			return dstrace_no_memory(error);
	}
	if (!functions_join_parts(&image->functions, image->file.elf))
		return dstrace_no_memory(error);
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
	debug_info_close(image->debug);
	object_file_close(&image->file);
	*image = (struct image){ 0 };
}
