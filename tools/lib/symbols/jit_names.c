// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <unistd.h>
#include <zstd.h>

#include "base/error.h"
#include "model/finder.h"
#include "store/jit_map.h"
#include "symbols/jit_names.h"
#include "symbols/perf_map.h"

bool jit_is_saved(const struct machine *machine, pid_t pid)
{
	const struct finder *finder = machine->finder;

	for (size_t i = 0; finder && i < finder->jit_parts.count; i++) {
		if (finder->jit_parts.at[i].pid == pid)
			return true;
	}
	return false;
}

/* False at damage. @missing is 0 after a whole frame. */
static bool expand_part(FILE *out, ZSTD_DCtx *context, const struct bytes *part, size_t *missing)
{
	ZSTD_inBuffer input = { part->at, part->size, 0 };
	char buffer[32 << 10];

	/* zstd keeps back the last byte of a frame until all output has been taken. */
	while (input.pos < input.size) {
		ZSTD_outBuffer output = { buffer, sizeof(buffer), 0 };

		*missing = ZSTD_decompressStream(context, &output, &input);
		if (ZSTD_isError(*missing) || ftello(out) > 2 * LARGEST_JIT_MAP)
			return false;
		(void)fwrite(buffer, 1, output.pos, out);
	}
	return true;
}

static int write_saved(FILE *out, const struct finder *finder, pid_t pid,
		       struct dstrace_error *error)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	size_t missing = 0;
	bool good = true;

	if (!context)
		return dstrace_no_memory(error);
	for (size_t i = 0; good && i < finder->jit_parts.count; i++) {
		if (finder->jit_parts.at[i].pid == pid)
			good = expand_part(out, context, &finder->jit_parts.at[i].bytes, &missing);
	}
	ZSTD_freeDCtx(context);
	if (good && !missing)
		return 0;
	rewind(out);
	return dstrace_fail(
		error, -EBADMSG,
		"the recording's JIT map of process %d is damaged. Its names are not shown.", pid);
}

static int write_part(FILE *out, struct part *part)
{
	struct mapped_part mapped = { 0 };
	int err = part->size > LARGEST_JIT_MAP ? -EFBIG : part_map(part, &mapped);

	if (mapped.size) {
		(void)fwrite(mapped.bytes, 1, mapped.size, out);
		(void)fputc('\n', out);
	}
	part_unmap(&mapped);
	part_close(part);
	return err;
}

/* The process mapped its jitdump, so the recording has the path. */
static void write_dump(FILE *out, const struct machine *machine, int root, pid_t pid)
{
	const struct table *objects = &machine->objects_by_hash;
	char name[32];

	(void)snprintf(name, sizeof(name), "jit-%d.dump", pid);
	for (size_t i = 0; i < objects->room; i++) {
		const struct object *object = objects->slots[i].value;
		struct part dump;

		if (object && !strcmp(basename(object->path), name) &&
		    !part_open(&dump, root, object->path, NULL)) {
			jitdump_to_map(&dump, out);
			part_close(&dump);
		}
	}
}

static int write_from_disk(FILE *out, const struct machine *machine, pid_t pid,
			   struct dstrace_error *error)
{
	const struct finder *finder = machine->finder;
	int root = finder ? finder->sysroot : OUR_ROOT, tmp = locate_in_root(root, "/tmp");
	struct stat status;
	struct part map;
	int err = tmp < 0 ? -ENOENT : jit_map_open(&map, tmp, pid, -1, &status);

	if (tmp >= 0)
		close(tmp);
	err = err ?: write_part(out, &map);
	write_dump(out, machine, root, pid);
	if (err == -EPERM)
		return dstrace_fail(
			error, err,
			"/tmp/perf-%d.map is not a plain file of yours or of root's. Its names are not shown.",
			pid);
	if (err && err != -ENOENT)
		return dstrace_fail(error, err,
				    "cannot read /tmp/perf-%d.map: %s. Its names are not shown.",
				    pid, err == -ELOOP ? "it is a link" : strerror(-err));
	if (!err && finder && finder->saves_jit_maps)
		return dstrace_fail(
			error, -ESTALE,
			"/tmp/perf-%d.map was not there when the recording ended, so its names may be another process's.",
			pid);
	return 0;
}

int jit_write_map(FILE *out, const struct machine *machine, pid_t pid, struct dstrace_error *error)
{
	const struct finder *finder = machine->finder;
	struct part part;
	char name[16];
	int err;

	if (jit_is_saved(machine, pid))
		return write_saved(out, finder, pid, error);
	/* An archive is from another machine, whose process ids mean nothing here. */
	if (!finder || !finder->archive.members.count)
		return write_from_disk(out, machine, pid, error);
	(void)snprintf(name, sizeof(name), "%d", pid);
	err = archive_open_member(&finder->archive, ARCHIVE_JIT, name, &part)
		      ?: write_part(out, &part);
	if (!err || err == -ENOENT)
		return 0;
	return dstrace_fail(
		error, err,
		"the archive's JIT map of process %d is damaged. Its names are not shown.", pid);
}

int functions_add_jit(struct functions *functions, const struct machine *machine, pid_t pid,
		      struct dstrace_error *error)
{
	char *text = NULL, name[32];
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	int err = out ? jit_write_map(out, machine, pid, error) : 0;

	(void)snprintf(name, sizeof(name), "/tmp/perf-%d.map", pid);
	if (!out || fclose(out))
		err = dstrace_no_memory(error);
	else
		err = functions_add_perf_map(functions, text, size, name, error) ?: err;
	free(text);
	return err;
}
