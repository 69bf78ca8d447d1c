// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "base/search.h"
#include "diff/files.h"
#include "diff/rebuild.h"
#include "diff/runtime.h"
#include "plt/segments.h"
#include "symbols/plt.h"

/* The PLT's path depends on which thread binds a function first, and on the CPU. */
static bool find_plt(struct diff_file *file, Elf *elf)
{
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, NULL);
	struct functions functions = { 0 };
	bool fits = functions_add_symbols(&functions, elf) && functions_add_plt(&functions, elf);

	for (size_t i = 0; fits && i < functions.list.count; i++) {
		const struct function *stub = &functions.list.at[i];
		size_t count = file->plt.count;
		struct stub_table table;

		if (!stub->is_stub)
			continue;
		table.start = segment_bytes(elf, stub->start, 1) - bytes;
		table.end = table.start + (stub->end - stub->start);
		if (count && file->plt.at[count - 1].end == table.start)
			file->plt.at[count - 1].end = table.end;
		else
			fits = array_add(&file->plt, table);
	}
	functions_free(&functions);
	return fits;
}

/* False if there is no memory. */
static bool examine(struct diff_file *file, const struct machine *machine)
{
	const struct object *object = file->object;

	file->shown.path = object ? object->path : "[unmapped]";
	file->shown.generated = !object || object->kind == OBJECT_ANONYMOUS;
	if (!object)
		return true;
	file->build_id = object->build_id;
	file->digest = object->proof.digest;
	if (!file->shown.generated)
		file->shown.missing = object_file_open(&file->content, object, machine, NULL) ||
				      file->content.unproven;
	if (is_runtime(object, file->content.elf))
		file->shown.treatment = DSTRACE_DIFF_RUNTIME;
	if (!file->content.elf)
		return true;
	if (!find_plt(file, file->content.elf))
		return false;
	file->bits = gelf_getclass(file->content.elf) == ELFCLASS32 ? 32 : 64;
	if (!file->build_id.size)
		build_id_from_binary(&file->build_id, file->content.elf);
	if (file->build_id.size)
		object_file_close(&file->content);
	return true;
}

static bool have_same_name(const char *a, const char *b)
{
	return !strcmp(basename(a), basename(b));
}

static bool have_same_bytes(Elf *a, Elf *b)
{
	size_t a_size, b_size;
	const char *a_bytes = elf_rawfile(a, &a_size), *b_bytes = elf_rawfile(b, &b_size);

	return a_bytes && b_bytes && a_size == b_size && !memcmp(a_bytes, b_bytes, a_size);
}

static bool is_identified(const struct diff_file *file)
{
	return file->build_id.size || digest_is_set(&file->digest) || file->content.elf;
}

static bool is_same_build(const struct diff_file *a, const struct diff_file *b)
{
	/* A build id survives patching. */
	if (digest_is_set(&a->digest) && digest_is_set(&b->digest))
		return digest_has_same_code(&a->digest, &b->digest) &&
		       build_id_equal(&a->build_id, &b->build_id);
	if (a->content.elf && b->content.elf)
		return have_same_bytes(a->content.elf, b->content.elf);
	if (is_identified(a) && is_identified(b) && (a->build_id.size || b->build_id.size))
		return build_id_equal(&a->build_id, &b->build_id);
	/* One of them is marked as missing or as generated. */
	return have_same_name(a->shown.path, b->shown.path);
}

static const struct diff_file *find_build(const struct diff_files *files,
					  const struct diff_file *file)
{
	for (size_t i = 0; i < files->all.count; i++) {
		const struct diff_file *other = files->all.at[i];

		if (other->build == other && is_same_build(other, file))
			return other;
	}
	return file;
}

/* A trace of PT has an object for each anonymous mapping. One file stands for all of a name. */
static struct diff_file *find_generated(const struct diff_files *files, int side, const char *path)
{
	for (size_t i = 0; i < files->all.count; i++) {
		struct diff_file *file = files->all.at[i];

		if (file->side == side && file->shown.generated && !strcmp(file->shown.path, path))
			return file;
	}
	return NULL;
}

static struct diff_file *identify(struct diff_files *files, int side, const struct object *object)
{
	uint64_t key = 2 * (object ? object->index + 1 : 0) + side;
	struct diff_file *file = table_get(&files->by_object, key);

	if (file)
		return file;
	if (object && object->kind == OBJECT_ANONYMOUS)
		file = find_generated(files, side, object->path);
	if (!file) {
		file = arena_alloc(&files->arena, sizeof(*file));
		if (!file || !array_add(&files->all, file))
			return NULL;
		*file = (struct diff_file){ .shown.size = sizeof(file->shown),
					    .object = object,
					    .side = side };
		if (!examine(file, files->machines[side]))
			return NULL;
		file->build = find_build(files, file);
	}
	return table_put(&files->by_object, key, file) ? file : NULL;
}

static bool shares_an_id(const struct object *object, const struct diff_file *file)
{
	return (object->build_id.size && build_id_equal(&object->build_id, &file->build_id)) ||
	       (digest_is_set(&file->digest) &&
		digest_has_same_code(&object->proof.digest, &file->digest));
}

/* Marks @file if the other run has a file of its name, and not this build. */
static bool check_build(struct diff_files *files, struct diff_file *file)
{
	const struct table *objects = &files->machines[!file->side]->objects_by_hash;
	struct diff_file *partner = NULL;

	for (size_t i = 0; i < objects->room; i++) {
		for (const struct object *object = objects->slots[i].value; object;
		     object = object->same_hash) {
			bool namesake = have_same_name(object->path, file->shown.path);
			struct diff_file *other;

			if (!namesake && !shares_an_id(object, file))
				continue;
			other = identify(files, !file->side, object);
			if (!other || other->build == file->build)
				return other;
			if (other->shown.treatment != DSTRACE_DIFF_RUNTIME)
				partner = other;
		}
	}
	if (files->options->builds)
		file->partner = partner;
	else if (partner)
		file->shown.treatment = DSTRACE_DIFF_OTHER_BUILD;
	return true;
}

static bool judge(struct diff_files *files, struct diff_file *file)
{
	bool is_subject = file == files->subjects[file->side];
	bool is_own = file->shown.treatment == DSTRACE_DIFF_COMPARED && !file->shown.generated;
	struct diff_file *other = files->subjects[!file->side];

	file->judged = true;
	if (file->build == files->subjects[file->side]->build && file->build != other->build)
		file->partner = other;
	else if (files->options->all && files->options->builds && is_own &&
		 !check_build(files, file))
		return false;
	if (files->options->all || is_subject)
		file->shown.treatment = DSTRACE_DIFF_COMPARED;
	else if (files->options->object)
		file->shown.treatment = DSTRACE_DIFF_NOT_CHOSEN;
	else if (is_own && !file->partner)
		return check_build(files, file);
	return true;
}

static bool open_rebuild(struct diff_files *files, struct diff_file *file)
{
	struct diff_file *partner = file->partner;
	struct rebuild *rebuild;

	if (!files->compares_builds || !partner || file->rebuild)
		return true;
	if (partner->partner == file && partner->rebuild) {
		file->rebuild = partner->rebuild;
		return true;
	}
	rebuild = arena_alloc(&files->arena, sizeof(*rebuild));
	if (!rebuild || !array_add(&files->rebuilds, rebuild) ||
	    !build_open(&rebuild->builds[file->side], file->object, files->machines[file->side]) ||
	    !build_open(&rebuild->builds[partner->side], partner->object,
			files->machines[partner->side]))
		return false;
	if (!rebuild_has_lines(rebuild))
		rebuild->doubts |= DSTRACE_DIFF_NO_LINES;
	file->rebuild = rebuild;
	return true;
}

bool files_compare_builds(struct diff_files *files)
{
	files->compares_builds = true;
	for (int side = 0; side < 2; side++) {
		if (!files_find(files, side, files->subjects[side]->object))
			return false;
	}
	return true;
}

bool files_set_subject(struct diff_files *files, int side, const struct object *object)
{
	files->subjects[side] = identify(files, side, object);
	return files->subjects[side];
}

struct diff_file *files_find(struct diff_files *files, int side, const struct object *object)
{
	struct diff_file *file = identify(files, side, object);

	return file && (file->judged || judge(files, file)) && open_rebuild(files, file) ? file
											 : NULL;
}

static int compare_shown(const void *left, const void *right)
{
	const struct dstrace_diff_file *a = left, *b = right;

	return (int)a->treatment - (int)b->treatment ?: strcmp(a->path, b->path);
}

bool files_list(struct diff_files *files)
{
	const struct dstrace_diff_file kernel = { sizeof(kernel), "[kernel]",
						  .treatment = DSTRACE_DIFF_RUNTIME };
	struct dstrace_diff_file *listed;
	size_t kept = 0;

	if (files->has_kernel && !array_add(&files->listed, kernel))
		return false;
	for (size_t i = 0; i < files->all.count; i++) {
		struct diff_file *file = files->all.at[i];

		file->shown.rebuilt = file->rebuild;
		file->shown.build_doubts = file->rebuild ? file->rebuild->doubts : 0;
		if (file->ran && !array_add(&files->listed, file->shown))
			return false;
	}
	array_sort(&files->listed, compare_shown);
	listed = files->listed.at;
	for (size_t i = 0; i < files->listed.count; i++) {
		if (kept && !compare_shown(&listed[kept - 1], &listed[i]))
			listed[kept - 1].missing |= listed[i].missing;
		else
			listed[kept++] = listed[i];
	}
	files->listed.count = kept;
	return true;
}

void files_free(struct diff_files *files)
{
	for (size_t i = 0; i < files->all.count; i++) {
		object_file_close(&files->all.at[i]->content);
		free(files->all.at[i]->plt.at);
	}
	for (size_t i = 0; i < files->rebuilds.count; i++) {
		build_close(&files->rebuilds.at[i]->builds[0]);
		build_close(&files->rebuilds.at[i]->builds[1]);
	}
	free(files->rebuilds.at);
	free(files->all.at);
	free(files->listed.at);
	free(files->by_object.slots);
	arena_free(&files->arena);
}
