// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>

#include "debug/abbreviations.h"
#include "debug/split.h"
#include "store/cache.h"
#include "store/source_list.h"

struct wanted {
	Dwarf_Die *skeleton;
	const char *directory; /* or NULL */
	const char *name;
	uint64_t id;
	struct split_unit *unit;
	struct symbol_sizes *sizes;
	bool is_stale; /* out */
};

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

bool is_skeleton(Dwarf_Die *unit)
{
	return dwarf_hasattr(unit, DW_AT_dwo_name) || dwarf_hasattr(unit, DW_AT_GNU_dwo_name);
}

static uint64_t id_of(Dwarf_Die *skeleton)
{
	Dwarf_Attribute attribute;
	uint64_t id = 0;

	if (dwarf_formudata(dwarf_attr(skeleton, AT_SKELETON_ID, &attribute), &id))
		dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

/* It writes such a package without complaint, with wrong ids and no ranges. */
static bool is_spoilt_by_gnu_dwp(Elf *elf, Dwarf_Die *skeleton)
{
	struct reader index = section_bytes(debug_section(elf, ".debug_cu_index"));

	return dwarf_tag(skeleton) == DW_TAG_skeleton_unit && take_number(&index, 4) == 2;
}

static const char *lacks_unit(struct hunt *hunt)
{
	struct wanted *wanted = hunt->wanted;
	int err = split_unit_find(wanted->unit, hunt->file->elf, wanted->id);
	const char *cause;

	if (err && is_spoilt_by_gnu_dwp(hunt->file->elf, wanted->skeleton))
		return "it was packed by binutils' dwp, which needs -gdwarf-4";
	if (err)
		return err == -ENOENT ? "it is of another build" : "it is damaged";
	cause = why_stale(hunt->search, hunt->file, wanted->unit, wanted->skeleton, wanted->sizes);
	wanted->is_stale |= cause != NULL;
	return cause;
}

static const char *refuse(struct hunt *hunt)
{
	return sections_unpack(hunt->file->elf, &hunt->file->buffers) ? "it is damaged"
								      : lacks_unit(hunt);
}

static bool find_dwo_near(struct hunt *hunt, int root, const char *path)
{
	const struct wanted *wanted = hunt->wanted;
	const char *directory = wanted->directory, *name = wanted->name;
	char below[PATH_MAX];

	(void)snprintf(below, sizeof(below), "%s/%s",
		       directory && *directory != '/' ? directory : ".", name);
	return (*name != '/' && (hunt_beside(hunt, root, path, below, false) ||
				 hunt_beside(hunt, root, path, name, false))) ||
	       hunt_beside(hunt, root, path, basename(name), false);
}

static bool find_dwo(struct hunt *hunt, const struct debug_file *separate)
{
	const struct wanted *wanted = hunt->wanted;
	const char *name = wanted->name;

	return (*name == '/' ? hunt_at(hunt, "%s", name)
			     : hunt_at(hunt, "%s/%s", wanted->directory ?: ".", name)) ||
	       find_dwo_near(hunt, hunt->search->root, hunt->search->path) ||
	       find_dwo_near(hunt, separate->root, separate->path) ||
	       hunt_at(hunt, DEBUG_ROOT "/%s", name);
}

static bool find_package(struct hunt *hunt, const struct debug_file *separate)
{
	const struct debug_search *search = hunt->search;
	char name[PATH_MAX];

	(void)snprintf(name, sizeof(name), "%.*s.dwp", NAME_MAX, basename(search->path));
	return hunt_beside(hunt, search->root, search->path, ".dwp", true) ||
	       hunt_beside(hunt, separate->root, separate->path, ".dwp", true) ||
	       hunt_beside(hunt, separate->root, separate->path, name, false) ||
	       hunt_at(hunt, DEBUG_ROOT "%s.dwp", search->path) ||
	       hunt_at(hunt, DEBUG_ROOT "/%s", name);
}

/* Whether @file, which may be open from an earlier unit, has this one, or else a copy has. */
static bool is_at_hand(struct hunt *hunt, struct debug_file *file, const char *member)
{
	const char *cause;

	hunt->file = file;
	if (!file->elf)
		return hunt_kept(hunt, member);
	cause = lacks_unit(hunt);
	if (cause && !hunt->cause && file->path) {
		hunt->cause = cause;
		(void)snprintf(hunt->culprit, sizeof(hunt->culprit), "%s", file->path);
	}
	return !cause;
}

static struct debug_file *find(struct split_files *files, struct dwo *dwo, struct hunt *hunt)
{
	struct wanted *wanted = hunt->wanted;
	bool packaged;

	if (is_at_hand(hunt, &dwo->file, dwo->member))
		return &dwo->file;
	wanted->is_stale = false;
	packaged = is_at_hand(hunt, &files->package, MEMBER_PACKAGE) ||
		   (!files->package.elf && find_package(hunt, files->separate));
	files->package_is_stale |= wanted->is_stale;
	if (packaged)
		return &files->package;
	hunt->file = &dwo->file;
	return !dwo->file.elf && find_dwo(hunt, files->separate) ? &dwo->file : NULL;
}

/* With link-time optimisation, several units have one file. NULL if there is no memory. */
static struct dwo *dwo_named(struct split_files *files, const char *path)
{
	struct digest digest = digest_of(path, strlen(path));
	struct dwo *dwo;
	uint64_t key;

	memcpy(&key, digest.bytes, sizeof(key));
	dwo = table_get(&files->dwos, key);
	if (dwo)
		return dwo;
	dwo = calloc(1, sizeof(*dwo));
	if (!dwo || !table_put(&files->dwos, key, dwo)) {
		free(dwo);
		return NULL;
	}
	format_hex(stpcpy(dwo->member, "dwo-"), digest.bytes, sizeof(key));
	return dwo;
}

struct debug_file *split_find(struct split_files *files, Dwarf_Die *skeleton,
			      struct split_unit *unit)
{
	struct wanted wanted = { .skeleton = skeleton,
				 .directory = string_of(skeleton, DW_AT_comp_dir),
				 .name = string_of(skeleton, DW_AT_dwo_name)
						 ?: string_of(skeleton, DW_AT_GNU_dwo_name) ?: "",
				 .id = id_of(skeleton),
				 .unit = unit, .sizes = &files->sizes };
	struct hunt hunt = { .search = files->search, .refuse = refuse, .wanted = &wanted };
	struct debug_file *file;
	char path[PATH_MAX];
	struct dwo *dwo;

	source_path(path, wanted.directory, wanted.name);
	dwo = dwo_named(files, path);
	file = dwo ? find(files, dwo, &hunt) : NULL;
	if (!file && !files->has_warned)
		debug_warn(
			files->search,
			"cannot read %s, which has part of the debug information of %s: %s. Inlined calls are missing there, and in any other such part; put back the .dwo files or the .dwp of this build, or build and record again.",
			hunt.cause ? hunt.culprit : path, files->search->path,
			hunt.cause ?: "it was not found");
	files->has_warned |= !file;
	return file;
}

void split_close(struct split_files *files)
{
	for (size_t i = 0; i < files->dwos.room; i++) {
		struct dwo *dwo = files->dwos.slots[i].value;

		if (dwo)
			debug_file_close(&dwo->file);
		free(dwo);
	}
	free(files->dwos.slots);
	free(files->sizes.extents.at);
	debug_file_close(&files->package);
}
