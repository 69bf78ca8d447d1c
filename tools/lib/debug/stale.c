// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A .dwo file is made before the link, so only one that is newer than the program is in doubt. A
 * package is made after the link, or is left over from an earlier one, so it always is. Since
 * copying or compressing a file changes its time too, it takes more than doubt to refuse it.
 */
#include <dwarf.h>
#include <gelf.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/search.h"
#include "debug/join.h"
#include "debug/stale.h"
#include "store/source_list.h"

static bool source_was_written(Dwarf_Die *skeleton, int root, int64_t from, int64_t until)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	Dwarf_Files *sources;
	bool written = false;
	size_t count;

	if (dwarf_getsrcfiles(skeleton, &sources, &count))
		return false;
	/* Where times are whole seconds, a source often has that of what was made from it. */
	from += from % NS_PER_SECOND == 0;
	for (size_t i = 0; i < count && !written; i++) {
		char path[PATH_MAX];
		struct stat status;
		int located;

		source_path(path, directory, dwarf_filesrc(sources, i, NULL, NULL) ?: "");
		located = locate_in_root(root, path);
		if (located < 0)
			continue;
		written = !fstat(located, &status) && S_ISREG(status.st_mode) &&
			  time_in_ns(&status.st_mtim) >= from &&
			  time_in_ns(&status.st_mtim) <= until;
		close(located);
	}
	return written;
}

/* Without memory there is less to compare with. */
static void read_sizes(struct symbol_sizes *sizes)
{
	Elf_Data *table = elf_getdata(debug_section(sizes->elf, ".symtab"), NULL);
	GElf_Sym symbol;

	sizes->is_read = true;
	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value && symbol.st_size &&
		    !array_add(&sizes->extents,
			       ((struct symbol_extent){ symbol.st_value, symbol.st_size })))
			break;
	}
	array_sort(&sizes->extents, compare_keys);
}

static int compare_with_symbol(Dwarf_Die *function, void *context)
{
	const struct symbol_sizes *sizes = context;
	const struct symbol_extent *symbol;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = dwarf_ranges(function, 0, &base, &start, &end);

	/* Only for a function in one piece is it certain what its symbol covers. */
	if (next <= 0 ||
	    dwarf_ranges(function, next, &base, &(Dwarf_Addr){ 0 }, &(Dwarf_Addr){ 0 }))
		return DWARF_CB_OK;
	symbol = array_floor(&sizes->extents, start);
	if (!symbol || symbol->start != start || end <= start)
		return DWARF_CB_OK;
	for (; symbol->size != end - start; symbol--) {
		if (symbol == sizes->extents.at || symbol[-1].start != start)
			return DWARF_CB_ABORT;
	}
	return DWARF_CB_OK;
}

/* The addresses of functions come from the program, but their sizes from the split unit. */
static bool has_other_sizes(const struct split_unit *unit, Dwarf_Die *skeleton,
			    struct symbol_sizes *sizes)
{
	struct joined_unit joined = { 0 };
	bool differs;

	if (!sizes->is_read)
		read_sizes(sizes);
	differs = sizes->extents.count && joined_unit_open(&joined, unit, skeleton) &&
		  dwarf_getfuncs(&joined.root, compare_with_symbol, sizes, 0) > 0;
	joined_unit_close(&joined);
	return differs;
}

const char *why_stale(const struct debug_search *search, const struct debug_file *file,
		      const struct split_unit *unit, Dwarf_Die *skeleton,
		      struct symbol_sizes *sizes)
{
	int64_t linked = time_in_ns(&search->linked), made = time_in_ns(&file->made);
	bool is_package = debug_section(file->elf, ".debug_cu_index");

	if (file->is_kept || (!is_package && made < linked))
		return NULL;
	if (has_other_sizes(unit, skeleton, sizes))
		return "it is of another build";
	/* A sysroot's files have the times at which they were copied there. */
	if (made == linked || (file->root != OUR_ROOT && !search->is_recording) ||
	    !source_was_written(skeleton, file->root, MIN(linked, made),
				is_package ? MAX(linked, made) : INT64_MAX))
		return NULL;
	return "it may be of another build, as a source file was edited in between";
}
