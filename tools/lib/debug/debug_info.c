// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Files are opened as they are needed: the debug file at once, dwz's with the DWARF, and the split
 * part of a unit when its entries are asked for.
 */
#include <errno.h>

#include "debug/abbreviations.h"
#include "debug/debug_info.h"
#include "debug/join.h"
#include "debug/mini.h"
#include "debug/separate.h"
#include "debug/shared.h"
#include "debug/split.h"
#include "go/go_debug.h"
#include "store/cache.h"

struct debug_info {
	struct debug_search search;
	Elf *program;
	struct debug_file separate;
	section_buffers_t buffers;
	bool go_is_open;
	struct mapped_part go;
	Dwarf *go_dwarf;
	Dwfl *mini_owner;
	Elf *mini;
	Elf *symbols[5];
	bool dwarf_is_open;
	Dwarf *dwarf;
	struct shared shared;
	struct split_files split;
	struct table joined; /* by the address of the skeleton */
	bool told_of_damage;
};

struct debug_info *debug_info_open(Elf *program, const struct debug_search *search)
{
	struct debug_info *debug = calloc(1, sizeof(*debug));

	if (!debug)
		return NULL;
	debug->search = *search;
	debug->program = program;
	debug->split =
		(struct split_files){ .search = &debug->search, .separate = &debug->separate };
	if (!debug_section(program, ".debug_info"))
		separate_open(&debug->separate, program, &debug->search);
	debug->split.sizes.elf = debug->separate.elf ?: program;
	return debug;
}

static void tell_of_damage(struct debug_info *debug, const char *what, const char *cause)
{
	const char *path = debug->separate.path;

	if (!debug->told_of_damage)
		debug_warn(
			&debug->search,
			"the debug information of %s%s%s is damaged: cannot read %s%s%s. Some names or lines are missing; build or install it again.",
			debug->search.path, path ? " in " : "", path ?: "", what, cause ? ": " : "",
			cause ?: "");
	debug->told_of_damage = true;
}

void debug_info_damaged(struct debug_info *debug, const char *what)
{
	tell_of_damage(debug, what, dwarf_errmsg(0));
}

/* The file that has the compiler's DWARF, or else the program. */
static Elf *holder_of(const struct debug_info *debug)
{
	return debug_section(debug->separate.elf, ".debug_info") ? debug->separate.elf
								 : debug->program;
}

static Elf *open_mini(struct debug_info *debug)
{
	if (debug->mini_owner || debug_section(debug->separate.elf, ".symtab") ||
	    debug_section(debug->program, ".symtab") ||
	    !debug_section(debug->program, ".gnu_debugdata"))
		return debug->mini;
	debug->mini = mini_open(debug->program, &debug->mini_owner);
	if (!debug->mini)
		tell_of_damage(debug, ".gnu_debugdata", NULL);
	return debug->mini;
}

/* A trace can have thousands of files, and a mapping needs no descriptor. */
static void release_descriptor(struct debug_file *file)
{
	if (file->mapped.elf)
		part_close(&file->part);
}

static void open_dwarf(struct debug_info *debug, Elf *holder)
{
	const char *damaged = sections_unpack(holder, &debug->buffers);

	debug->dwarf_is_open = true;
	if (damaged)
		tell_of_damage(debug, damaged, NULL);
	if (!debug_section(holder, ".debug_info"))
		return;
	shared_open(&debug->shared, holder, debug->program, &debug->separate, &debug->search);
	/* What cannot be read from then on has been explained. */
	debug->told_of_damage |= shared_is_missing(&debug->shared);
	abbreviations_mend(holder, &debug->buffers);
	debug->dwarf = dwarf_begin_elf(holder, DWARF_C_READ, NULL);
	if (!debug->dwarf)
		debug_info_damaged(debug, "its sections");
	else if (debug->shared.view.dwarf)
		dwarf_setalt(debug->dwarf, debug->shared.view.dwarf);
}

/* What the compilers wrote, or NULL. */
static Dwarf *compiled_dwarf(struct debug_info *debug)
{
	Elf *holder;

	if (debug->dwarf_is_open)
		return debug->dwarf;
	holder = holder_of(debug);
	/* MiniDebugInfo seldom has DWARF, but it may. */
	if (!debug_section(holder, ".debug_info") && debug_section(open_mini(debug), ".debug_info"))
		holder = debug->mini;
	open_dwarf(debug, holder);
	release_descriptor(&debug->separate);
	release_descriptor(&debug->shared.file);
	return debug->dwarf;
}

/* Moves @unit to the one after @next, or with NULL to the first. */
static bool next_unit_in(struct debug_info *debug, Dwarf *dwarf, Dwarf_CU *next, Dwarf_Die *unit)
{
	int ended;

	if (!dwarf)
		return false;
	while (!(ended = dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL))) {
		int tag = unit->addr ? dwarf_tag(unit) : DW_TAG_invalid;

		if (tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit)
			return true;
		if (tag != DW_TAG_partial_unit && tag != DW_TAG_type_unit)
			debug_info_damaged(debug, "a unit");
	}
	if (ended < 0)
		debug_info_damaged(debug, ".debug_info");
	return false;
}

/* With cgo, the C may have DWARF though the Go has none. */
static bool has_dwarf_of_go(struct debug_info *debug)
{
	Dwarf_Die unit = { 0 };

	while (next_unit_in(debug, compiled_dwarf(debug), unit.cu, &unit)) {
		if (dwarf_srclang(&unit) == DW_LANG_Go)
			return true;
	}
	return false;
}

/* NULL unless Go's own tables have to stand in for its DWARF. */
static Elf *open_go(struct debug_info *debug)
{
	if (debug->go_is_open)
		return debug->go.elf;
	debug->go_is_open = true;
	if (!go_may_be_in(debug->program) || has_dwarf_of_go(debug))
		return NULL;
	if (go_debug_open(debug->program, &debug->go) == -EBADMSG)
		debug_warn(
			&debug->search,
			"Go's table of functions in %s is damaged or of an unknown version, so names or lines are missing. Build it without -ldflags='-s -w'.",
			debug->search.path);
	if (debug->go.elf)
		debug->go_dwarf = dwarf_begin_elf(debug->go.elf, DWARF_C_READ, NULL);
	return debug->go.elf;
}

static Dwarf *go_dwarf(struct debug_info *debug)
{
	return open_go(debug) ? debug->go_dwarf : NULL;
}

Elf *const *debug_info_symbols(struct debug_info *debug)
{
	Elf **next = debug->symbols;

	if (*next)
		return next;
	*next++ = debug->program;
	*next = debug->separate.elf;
	next += *next != NULL;
	*next = open_go(debug);
	next += *next != NULL;
	*next = open_mini(debug);
	return debug->symbols;
}

Dwarf *debug_info_dwarf(struct debug_info *debug)
{
	return compiled_dwarf(debug) ?: go_dwarf(debug);
}

bool debug_info_next_unit(struct debug_info *debug, Dwarf_Die *unit)
{
	if (unit->cu && dwarf_cu_getdwarf(unit->cu) == debug->go_dwarf)
		return next_unit_in(debug, debug->go_dwarf, unit->cu, unit);
	return next_unit_in(debug, compiled_dwarf(debug), unit->cu, unit) ||
	       next_unit_in(debug, go_dwarf(debug), NULL, unit);
}

static void join(struct debug_info *debug, struct joined_unit *joined, Dwarf_Die *skeleton)
{
	struct split_unit split;
	struct debug_file *file = split_find(&debug->split, skeleton, &split);

	if (!file)
		return;
	release_descriptor(file);
	if (joined_unit_open(joined, &split, skeleton))
		return;
	joined_unit_close(joined);
	tell_of_damage(debug, file->path ?: "a split unit", NULL);
}

/* Without its split part a skeleton has no children, or a summary of the inlined calls. */
Dwarf_Die debug_info_entries(struct debug_info *debug, Dwarf_Die *unit)
{
	struct joined_unit *joined = table_get(&debug->joined, (uintptr_t)unit->addr);

	if (!joined) {
		joined = is_skeleton(unit) ? calloc(1, sizeof(*joined)) : NULL;
		if (!joined || !table_put(&debug->joined, (uintptr_t)unit->addr, joined)) {
			free(joined);
			return *unit;
		}
		join(debug, joined, unit);
	}
	return joined->root.addr ? joined->root : *unit;
}

/* In split DWARF 5, clang gives ranges even to a function that is in one piece. */
bool debug_entry_address(Dwarf_Die *die, Dwarf_Addr *address)
{
	Dwarf_Addr base, end;

	return !dwarf_entrypc(die, address) || dwarf_ranges(die, 0, &base, address, &end) > 0;
}

/* The declaration may be in another unit, such as one in dwz's file. */
const char *debug_declaring_file(Dwarf_Die *unit, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Half version;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die owner;

	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &owner, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!number && version < 5) ||
	    (dwarf_getsrcfiles(&owner, &files, NULL) &&
	     (attribute.cu != die->cu || dwarf_getsrcfiles(unit, &files, NULL))))
		return NULL;
	return dwarf_filesrc(files, number, NULL, NULL);
}

int debug_info_open_frames(struct debug_info *debug)
{
	struct view_section frames = { .name = ".debug_frame" };

	frames.bytes =
		section_bytes(debug_section(debug->separate.elf ?: debug->mini, frames.name));
	return frames.bytes.at ? view_write(debug->program, &frames) : -1;
}

static void visit_file(const struct debug_file *file, const char *member, debug_file_visitor *visit,
		       void *context)
{
	if (file->elf)
		visit(context, member, &file->part, file->is_kept);
}

bool debug_info_visit_files(struct debug_info *debug, debug_file_visitor *visit, void *context)
{
	struct split_files *split = &debug->split;
	Dwarf_Die unit = { 0 };

	/* Go's tables are in the program itself, and take long to read. */
	debug->go_is_open = true;
	open_dwarf(debug, holder_of(debug));
	visit_file(&debug->separate, MEMBER_DEBUG, visit, context);
	visit_file(&debug->shared.file, MEMBER_SHARED, visit, context);
	while (next_unit_in(debug, debug->dwarf, unit.cu, &unit)) {
		struct split_unit found;
		struct debug_file *file =
			is_skeleton(&unit) ? split_find(split, &unit, &found) : NULL;

		if (file && file != &split->package) {
			visit_file(file, ((struct dwo *)file)->member, visit, context);
			debug_file_close(file);
		}
	}
	/* A copy is trusted for every unit. */
	if (!split->package_is_stale)
		visit_file(&split->package, MEMBER_PACKAGE, visit, context);
	return !split->has_warned && !(split->package.elf && split->package_is_stale) &&
	       !shared_is_missing(&debug->shared);
}

void debug_info_close(struct debug_info *debug)
{
	if (!debug)
		return;
	for (size_t i = 0; i < debug->joined.room; i++) {
		struct joined_unit *joined = debug->joined.slots[i].value;

		if (joined)
			joined_unit_close(joined);
		free(joined);
	}
	free(debug->joined.slots);
	split_close(&debug->split);
	dwarf_end(debug->dwarf);
	shared_close(&debug->shared);
	dwfl_end(debug->mini_owner);
	dwarf_end(debug->go_dwarf);
	part_unmap(&debug->go);
	debug_file_close(&debug->separate);
	section_buffers_free(&debug->buffers);
	free(debug);
}
