// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * What was compiled is known for certain from an MD5 in the debug information. Failing that, the
 * cache has each file as it was at the first recording. That is the compiled text, unless the file
 * was written between the build and then, which its times show.
 */
#include <md5.h>

#include "base/error.h"
#include "debug/server.h"
#include "model/finder.h"
#include "store/source_list.h"
#include "symbols/source_md5.h"
#include "symbols/sources.h"

struct source_file {
	struct dstrace_source source;
	char *text;
	char path[];
};

/* One text of a file. */
struct candidate {
	char *text; /* malloc()ed; NULL if there is none */
	size_t size;
};

struct evidence {
	const uint8_t *md5; /* or NULL */
	bool is_listed;
	struct source_header listed;
	struct candidate kept;
	bool is_served; /* @kept has come from debuginfod */
	struct candidate present;
	int failure; /* why there is no present text */
	bool present_is_newer;
};

static void read_listed(struct evidence *evidence, const struct mapped_part *list, const char *path)
{
	struct listed_source source;

	for (size_t at = 0; source_list_next(list, &at, &source);) {
		size_t size = source.header.text_size;
		struct digest digest;

		if (strcmp(source.path, path) != 0)
			continue;
		evidence->is_listed = true;
		evidence->listed = source.header;
		digest = digest_of(source.text, size);
		evidence->kept.text =
			digest_equal(&digest, &source.header.digest) ? malloc(size ?: 1) : NULL;
		evidence->kept.size = size;
		if (evidence->kept.text)
			memcpy(evidence->kept.text, source.text, size);
		return;
	}
}

static void find_kept(struct evidence *evidence, const struct image *image,
		      const struct machine *machine, const char *path)
{
	for (unsigned int place = 0; place < KEPT_PLACES && !evidence->kept.text; place++) {
		struct mapped_part list = { 0 };
		struct part part;

		if (!finder_open_kept(machine->finder, place, image->object, MEMBER_SOURCES,
				      &part) &&
		    !part_map(&part, &list))
			read_listed(evidence, &list, path);
		part_unmap(&list);
		part_close(&part);
	}
}

static void find_present(struct evidence *evidence, const struct image *image,
			 const struct machine *machine, const char *path)
{
	const struct finder *finder = machine->finder;
	const struct timespec *built =
		image->file.built.tv_sec || !finder ? &image->file.built : &finder->recorded;
	int root = finder ? finder->sysroot : OUR_ROOT;
	struct stat status;

	evidence->failure = source_read(root, path, &status, &evidence->present.text);
	if (evidence->failure && root != OUR_ROOT)
		evidence->failure = source_read(OUR_ROOT, path, &status, &evidence->present.text);
	if (evidence->failure)
		return;
	evidence->present.size = status.st_size;
	evidence->present_is_newer = built->tv_sec && source_is_newer(&status, built);
}

static bool has_md5(const struct candidate *candidate, const uint8_t *wanted)
{
	uint8_t md5[SOURCE_MD5_SIZE], reversed[sizeof(md5)];
	MD5_CTX context;

	MD5Init(&context);
	MD5Update(&context, (const uint8_t *)candidate->text, candidate->size);
	MD5Final(md5, &context);
	/* GNU as writes it as a little-endian number. */
	for (size_t i = 0; i < sizeof(md5); i++)
		reversed[i] = md5[sizeof(md5) - 1 - i];
	return !memcmp(md5, wanted, sizeof(md5)) || !memcmp(reversed, wanted, sizeof(md5));
}

/* Whether nothing rules out that @candidate was compiled. */
static bool fits(const struct evidence *evidence, const struct candidate *candidate)
{
	struct digest digest;

	if (!candidate->text)
		return false;
	if (evidence->md5)
		return has_md5(candidate, evidence->md5);
	digest = digest_of(candidate->text, candidate->size);
	return !evidence->is_listed || digest_equal(&digest, &evidence->listed.digest);
}

static bool is_doubtful(const struct evidence *evidence)
{
	return !evidence->md5 &&
	       (evidence->is_listed ? evidence->listed.is_newer
				    : evidence->present_is_newer && !evidence->is_served);
}

static bool is_same_text(const struct candidate *a, const struct candidate *b)
{
	return b->text && a->size == b->size && !memcmp(a->text, b->text, a->size);
}

/* What a server has for this build stands in for a copy, if no text here will do. */
static void find_served(struct evidence *evidence, const struct image *image,
			const struct machine *machine, const char *path)
{
	struct candidate served = { 0 };
	struct build_id id;
	struct part part;

	if (!machine->finder || *path != '/' || fits(evidence, &evidence->kept) ||
	    (fits(evidence, &evidence->present) && !is_doubtful(evidence)))
		return;
	build_id_from_binary(&id, image->file.elf);
	if (server_fetch(
		    &(struct server_request){ SERVED_SOURCE, &id, path, &machine->finder->watcher },
		    &part))
		return;
	served.size = part.size;
	served.text = part.size && part.size <= LARGEST_SOURCE ? malloc(part.size) : NULL;
	if (served.text && !part_read(&part, 0, served.text, served.size) &&
	    fits(evidence, &served) && !is_same_text(&served, &evidence->present)) {
		free(evidence->kept.text);
		evidence->kept = served;
		evidence->is_served = true;
	} else {
		free(served.text);
	}
	part_close(&part);
}

static void judge(struct source_file *file, struct evidence *evidence,
		  struct dstrace_error *warning)
{
	struct dstrace_source *source = &file->source;
	struct candidate *chosen = !evidence->is_served && fits(evidence, &evidence->present)
					   ? &evidence->present
				   : fits(evidence, &evidence->kept) ? &evidence->kept
								     : NULL;

	if (chosen) {
		source->state =
			is_doubtful(evidence) ? DSTRACE_SOURCE_DOUBTFUL : DSTRACE_SOURCE_GOOD;
		source->text = file->text = chosen->text;
		source->text_size = chosen->size;
	} else {
		source->state = evidence->failure ? DSTRACE_SOURCE_MISSING : DSTRACE_SOURCE_CHANGED;
	}

	if (source->state == DSTRACE_SOURCE_DOUBTFUL)
		dstrace_describe(
			warning, -ESTALE,
			"%s has changed since the program was built, or was touched, so its lines may not be those that were compiled.",
			file->path);
	else if (source->state == DSTRACE_SOURCE_CHANGED)
		dstrace_describe(
			warning, -ESTALE,
			"%s has changed: it is not the file that was compiled. Its lines are shown as numbers.",
			file->path);
	else if (chosen == &evidence->kept && !evidence->failure)
		dstrace_describe(
			warning, -ESTALE,
			"%s has changed: it is not the file that was compiled. Its lines are shown as they were.",
			file->path);
	/* Libraries built elsewhere have hundreds of relative paths, so those get no warning. */
	else if (!chosen && *file->path == '/')
		dstrace_describe(warning, evidence->failure,
				 "cannot read %s: %s. Its lines are shown as numbers.", file->path,
				 evidence->failure == -ENOEXEC
					 ? "it is no plain file of 1 byte to 32 MiB"
					 : strerror(-evidence->failure));
	if (chosen)
		chosen->text = NULL;
}

static struct source_file *open_source(const struct image *image, uint64_t address,
				       const char *name, const char *path,
				       const struct machine *machine, struct dstrace_error *warning)
{
	struct source_file *file = calloc(1, sizeof(*file) + strlen(path) + 1);
	struct evidence evidence = { .md5 = source_md5(&image->lines, address, name) };

	if (!file)
		return NULL;
	file->source.size = sizeof(file->source);
	file->source.path = memcpy(file->path, path, strlen(path) + 1);
	find_kept(&evidence, image, machine, path);
	find_present(&evidence, image, machine, path);
	find_served(&evidence, image, machine, path);
	judge(file, &evidence, warning);
	free(evidence.kept.text);
	free(evidence.present.text);
	return file;
}

const struct dstrace_source *sources_find(struct table *sources, const struct image *image,
					  uint64_t address, const char *name,
					  const struct machine *machine,
					  struct dstrace_error *warning)
{
	struct source_file *file;
	char path[PATH_MAX];
	struct digest digest;
	uint64_t key;

	source_path(path, lines_directory(&image->lines, address), name);
	digest = digest_of(path, strlen(path));
	memcpy(&key, digest.bytes, sizeof(key));
	/* Two builds in one recording may have two texts of one file. */
	key ^= hash_number(image->object->index);
	file = table_get(sources, key);
	if (file)
		return &file->source;
	file = open_source(image, address, name, path, machine, warning);
	if (file && table_put(sources, key, file))
		return &file->source;
	if (file)
		free(file->text);
	free(file);
	return NULL;
}

void sources_free(struct table *sources)
{
	for (size_t i = 0; i < sources->room; i++) {
		struct source_file *file = sources->slots[i].value;

		if (file)
			free(file->text);
		free(file);
	}
	free(sources->slots);
}
