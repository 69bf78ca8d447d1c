// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "debug/shared.h"
#include "debug/separate.h"
#include "store/cache.h"

struct link {
	const char *name; /* NULL if there is no link */
	struct build_id id;
};

/* DWARF 5's form. The shared file has the section too, with the same checksum. */
static struct link read_debug_sup(Elf *elf, bool of_shared)
{
	struct reader reader = section_bytes(debug_section(elf, ".debug_sup"));
	struct link link = { 0 };
	const uint8_t *checksum;
	uint64_t size;

	take(&reader, 2);
	if (take_number(&reader, 1) != of_shared)
		return link;
	link.name = take_string(&reader);
	size = take_leb128(&reader);
	checksum = take(&reader, size);
	if (!checksum)
		return (struct link){ 0 };
	build_id_set(&link.id, checksum, size);
	return link;
}

static struct link read_link(Elf *elf)
{
	struct reader reader = section_bytes(debug_section(elf, ".gnu_debugaltlink"));
	struct link link = { .name = take_string(&reader) };

	if (!link.name)
		return read_debug_sup(elf, false);
	build_id_set(&link.id, reader.at, reader_left(&reader));
	return link;
}

static const char *refuse(struct hunt *hunt)
{
	const struct link *wanted = hunt->wanted;
	struct debug_file *file = hunt->file;
	struct link own;

	if (sections_unpack(file->elf, &file->buffers))
		return "it is damaged";
	own = read_debug_sup(file->elf, true);
	if (!own.name)
		build_id_from_binary(&own.id, file->elf);
	return (own.name || own.id.size) && build_id_equal(&own.id, &wanted->id)
		       ? NULL
		       : "it is of another build";
}

/* The last try finds one that was moved together with @path. */
static bool find_near(struct hunt *hunt, int root, const char *path, const char *name)
{
	return (*name != '/' && hunt_beside(hunt, root, path, name, false)) ||
	       hunt_beside(hunt, root, path, basename(name), false);
}

/* A relative name starts from where the debug file is installed, though we may have a copy. */
static bool find_near_separate(struct hunt *hunt, Elf *program, const char *name)
{
	struct debug_search installed = *hunt->search;
	struct debug_file file = { 0 };
	bool found;

	installed.kept_places = 0;
	installed.is_recording = true;
	installed.warn = NULL;
	found = separate_open(&file, program, &installed) &&
		find_near(hunt, file.root, file.path, name);
	debug_file_close(&file);
	return found;
}

static bool find(struct hunt *hunt, Elf *program, const struct debug_file *separate)
{
	const struct debug_search *search = hunt->search;
	const struct link *link = hunt->wanted;
	const char *installed = strstr(link->name, "/.dwz/");

	return hunt_kept(hunt, MEMBER_SHARED) ||
	       (*link->name == '/' && hunt_at(hunt, "%s", link->name)) ||
	       hunt_by_build_id(hunt, &link->id) ||
	       (separate->path ? find_near(hunt, separate->root, separate->path, link->name)
			       : separate->elf && find_near_separate(hunt, program, link->name)) ||
	       find_near(hunt, search->root, search->path, link->name) ||
	       (installed && hunt_at(hunt, DEBUG_ROOT "%s", installed)) ||
	       hunt_on_servers(hunt, &link->id);
}

/* Without a file it is empty. That keeps libdw from opening whatever has the name. */
static void open_view(struct shared *shared, Elf *model)
{
	static const uint8_t nothing[4];
	struct view_section sections[] = {
		/* libdw refuses a file with strings alone. */
		{ ".debug_frame", { nothing, nothing + sizeof(nothing) } },
		{ .name = ".debug_info" },
		{ .name = ".debug_abbrev" },
		{ .name = ".debug_str" },
		{ .name = ".debug_line" },
		{ .name = ".debug_line_str" },
	};

	for (size_t i = 1; shared->file.elf && i < ARRAY_SIZE(sections); i++)
		sections[i].bytes =
			section_bytes(debug_section(shared->file.elf, sections[i].name));
	view_open(&shared->view, model, sections, ARRAY_SIZE(sections));
}

void shared_open(struct shared *shared, Elf *holder, Elf *program,
		 const struct debug_file *separate, const struct debug_search *search)
{
	struct link link = read_link(holder);
	struct hunt hunt = {
		.search = search, .file = &shared->file, .refuse = refuse, .wanted = &link
	};

	if (!link.name)
		return;
	if (!find(&hunt, program, separate))
		debug_warn(
			search,
			"cannot read %s, where dwz has put part of the debug information of %s: %s. Some inlined functions are shown as ??; install the file that came with this build.",
			hunt.cause ? hunt.culprit : link.name, search->path,
			hunt.cause ?: "it was not found");
	open_view(shared, holder);
}

void shared_close(struct shared *shared)
{
	view_close(&shared->view);
	debug_file_close(&shared->file);
}
