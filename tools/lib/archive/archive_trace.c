// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Writing a recording together with the files that give it names and lines. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/caller.h"
#include "debug/debug_info.h"
#include "model/object_file.h"
#include "perf_read/kcore.h"
#include "store/jit_map.h"
#include "store/source_list.h"
#include "symbols/jit_names.h"

struct archiver {
	struct dstrace_trace *trace;
	struct dstrace_archive options;
	struct archive_writer writer;
	const char *key; /* of the file that is being added */
};

static void warn(const struct archiver *archiver, const struct dstrace_error *problem)
{
	if (archiver->options.warn)
		archiver->options.warn(archiver->options.context, problem->message);
}

/* The bytes of the file, and not its content, so that what we compressed stays so. */
static int put_recording(struct archiver *archiver, struct dstrace_error *error)
{
	const struct records *content = &archiver->trace->records;
	struct records file = { .fd = content->fd,
				.name = content->name,
				.file_size = records_stored_size(content) };
	int err = 0;

	for (uint64_t at = 0; at < file.file_size && !err && !archiver->writer.failure;
	     at += RECORDS_VIEW_MAX) {
		size_t size = MIN(file.file_size - at, RECORDS_VIEW_MAX);
		const char *bytes;

		err = records_view(&file, at, size, &bytes, error);
		if (!err)
			archive_put_recording(&archiver->writer, bytes, size);
	}
	records_unmap(&file);
	return err;
}

/* For a member that we compose. NULL is a failure of the writer. */
static FILE *begin_member(struct archiver *archiver)
{
	int fd = memfd_create("dstrace", MFD_CLOEXEC);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (!out && !archiver->writer.failure)
		archiver->writer.failure = -errno;
	if (!out && fd >= 0)
		close(fd);
	return out;
}

static void end_member(struct archiver *archiver, FILE *out, const char *key, const char *member)
{
	if ((fflush(out) || ferror(out)) && !archiver->writer.failure)
		archiver->writer.failure = -ENOMEM;
	if (ftello(out) > 0)
		archive_put(&archiver->writer, key, member,
			    &(struct part){ fileno(out), 0, ftello(out) });
	(void)fclose(out);
}

/* The list that was kept, or else one that is made now. */
static void map_sources(struct archiver *archiver, const struct object *object,
			const struct object_file *file, Dwarf *dwarf, struct mapped_part *list)
{
	const struct finder *finder = &archiver->trace->finder;
	struct part part;
	FILE *out;

	/* An archive's list comes last, since it may lack the text. */
	for (unsigned int place = 1; place <= KEPT_PLACES; place++) {
		if (!finder_open_kept(finder, place % KEPT_PLACES, object, MEMBER_SOURCES, &part)) {
			part_map(&part, list);
			part_close(&part);
			return;
		}
	}
	out = begin_member(archiver);
	if (!out)
		return;
	source_list_write(
		out, dwarf, finder->sysroot,
		&(struct stat){ .st_uid = -1,
				.st_mtim = file->built.tv_sec ? file->built : finder->recorded });
	if (!fflush(out))
		part_map(&(struct part){ fileno(out), 0, ftello(out) }, list);
	(void)fclose(out);
}

static void put_sources(struct archiver *archiver, const struct object *object, const char *key,
			const struct object_file *file, Dwarf *dwarf)
{
	struct mapped_part list = { 0 };
	struct listed_source source;
	FILE *out = begin_member(archiver);

	if (!out)
		return;
	map_sources(archiver, object, file, dwarf, &list);
	for (size_t at = 0; source_list_next(&list, &at, &source);) {
		if (!archiver->options.with_source)
			source.header.text_size = 0;
		source_list_put(out, &source);
	}
	part_unmap(&list);
	end_member(archiver, out, key, MEMBER_SOURCES);
}

static void put_debug_file(void *context, const char *member, const struct part *file, bool is_kept)
{
	struct archiver *archiver = context;

	(void)is_kept;
	if (!archive_has(&archiver->writer, archiver->key, member))
		archive_put(&archiver->writer, archiver->key, member, file);
}

static void put_debug_info(struct archiver *archiver, const struct object *object, const char *key,
			   const struct object_file *file)
{
	struct debug_search search = object_debug_search(file, object, &archiver->trace->machine);
	struct debug_info *debug;

	search.warn = archiver->options.warn;
	search.warn_context = archiver->options.context;
	debug = debug_info_open(file->elf, &search);
	if (!debug) {
		archiver->writer.failure = archiver->writer.failure ?: -ENOMEM;
		return;
	}
	archiver->key = key;
	debug_info_visit_files(debug, put_debug_file, archiver);
	put_sources(archiver, object, key, file, debug_info_dwarf(debug));
	debug_info_close(debug);
}

static void put_file(struct archiver *archiver, const struct object *object, const char *key)
{
	const struct machine *machine = &archiver->trace->machine;
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	struct object_file file;
	struct part part;
	int err = object_file_find(&file, &part, object, machine, &problem);

	/* A recording of samples also has the files of data that were mapped. */
	if (err && err != -ENOEXEC && !is_jitdump_path(object->path)) {
		archiver->options.missing++;
		warn(archiver, &problem);
	}
	if (err)
		return;
	archiver->options.files++;
	archive_put(&archiver->writer, key, MEMBER_PROGRAM, &part);
	part_close(&part);
	put_debug_info(archiver, object, key, &file);
	object_file_close(&file);
}

/* Only our own recordings have it inside. */
static void put_vdso(struct archiver *archiver, const struct object *object, const char *key)
{
	struct object_file file;
	const char *image;
	size_t size = 0;
	FILE *out;

	if (!archiver->trace->foreign ||
	    object_file_open(&file, object, &archiver->trace->machine, NULL))
		return;
	image = elf_rawfile(file.elf, &size);
	out = image ? begin_member(archiver) : NULL;
	if (out) {
		(void)fwrite(image, 1, size, out);
		end_member(archiver, out, key, MEMBER_PROGRAM);
	}
	object_file_close(&file);
}

static void put_objects(struct archiver *archiver)
{
	const struct table *objects = &archiver->trace->machine.objects_by_hash;

	for (size_t i = 0; i < objects->room && !archiver->writer.failure; i++) {
		for (const struct object *object = objects->slots[i].value; object;
		     object = object->same_hash) {
			char key[FILE_KEY_SIZE];

			object_key(object, key);
			if (archive_has(&archiver->writer, key, MEMBER_PROGRAM))
				continue;
			if (object->kind == OBJECT_FILE)
				put_file(archiver, object, key);
			else if (object->kind == OBJECT_VDSO)
				put_vdso(archiver, object, key);
		}
	}
}

static void put_from_kcore_dir(struct archiver *archiver, const char *name)
{
	struct part part;

	if (kcore_open(archiver->trace, name, &part))
		return;
	archiver->options.files++;
	archive_put(&archiver->writer, KCORE_DIR, name, &part);
	part_close(&part);
}

static void put_jit_maps(struct archiver *archiver)
{
	const struct machine *machine = &archiver->trace->machine;

	for (size_t i = 0; i < machine->tasks.count && !archiver->writer.failure; i++) {
		const struct dstrace_thread *thread = &machine->tasks.at[i]->thread;
		struct dstrace_error problem = DSTRACE_ERROR_INIT;
		char name[16];
		FILE *out;

		(void)snprintf(name, sizeof(name), "%d", thread->pid);
		if (thread->pid != thread->tid || jit_is_saved(machine, thread->pid) ||
		    archive_has(&archiver->writer, ARCHIVE_JIT, name))
			continue;
		out = begin_member(archiver);
		if (out && jit_write_map(out, machine, thread->pid, &problem))
			warn(archiver, &problem);
		if (out)
			end_member(archiver, out, ARCHIVE_JIT, name);
	}
}

int dstrace_trace_archive(struct dstrace_trace *trace, int fd, struct dstrace_archive *theirs,
			  struct dstrace_error *error)
{
	struct archiver archiver = { .trace = trace, .writer.fd = fd };
	int err = dstrace_copy_struct(&archiver.options, sizeof(archiver.options), theirs, error);
	int failure;

	if (!err && !trace->finder.recorded.tv_sec)
		err = dstrace_fail(error, -EINVAL,
				   "bare PT cannot be archived; keep it with its images");
	err = err ?: put_recording(&archiver, error);
	if (err)
		return err;
	archiver.options.files = archiver.options.missing = 0;
	put_objects(&archiver);
	put_from_kcore_dir(&archiver, KCORE_CODE);
	put_from_kcore_dir(&archiver, KCORE_NAMES);
	put_jit_maps(&archiver);
	failure = archive_finish(&archiver.writer);
	give_struct(theirs, &archiver.options, sizeof(archiver.options));
	return failure ? dstrace_fail(error, failure, "cannot write the archive: %s",
				      strerror(-failure))
		       : 0;
}
