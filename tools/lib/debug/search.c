// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "debug/search.h"
#include "debug/server.h"
#include "store/file_id.h"

/* As many as the kernel follows. */
#define MOST_LINKS 40

struct debug_search debug_search_at(const struct part *file, int root, const char *path,
				    const struct dstrace_file_watcher *watcher)
{
	struct debug_search search = { .root = root };
	struct stat status;

	if (root != OUR_ROOT || !realpath(path, search.path))
		(void)snprintf(search.path, sizeof(search.path), "%s", path);
	if (!fstat(file->fd, &status))
		search.linked = status.st_mtim;
	if (watcher)
		search.watcher = *watcher;
	search.warn = search.watcher.warn;
	search.warn_context = search.watcher.context;
	return search;
}

void debug_warn(const struct debug_search *search, const char *format, ...)
{
	struct dstrace_error problem;
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(problem.message, sizeof(problem.message), format, arguments);
	va_end(arguments);
	if (search->warn)
		search->warn(search->warn_context, problem.message);
}

void debug_file_close(struct debug_file *file)
{
	if (!file->elf)
		return;
	if (!file->mapped.elf)
		elf_end(file->elf);
	part_unmap(&file->mapped);
	part_close(&file->part);
	section_buffers_free(&file->buffers);
	free(file->path);
	*file = (struct debug_file){ 0 };
}

static int open_elf(struct debug_file *file, bool maps)
{
	int err = maps ? part_map_elf(&file->part, &file->mapped) : 0;

	if (err)
		return err;
	elf_version(EV_CURRENT);
	file->elf = maps ? file->mapped.elf : elf_begin(file->part.fd, ELF_C_READ, NULL);
	if (elf_kind(file->elf) == ELF_K_ELF)
		return 0;
	elf_end(file->elf);
	return -ENOEXEC;
}

static const char *cause_of(int err)
{
	if (err == -ENOENT || err == -ENOTDIR)
		return "";
	if (err == -EBADMSG)
		return "it is damaged";
	return err == -ENOEXEC ? "it is no ELF file" : strerror(-err);
}

/* Takes over @candidate, whose part is open unless there is an @err. */
static bool try_file(struct hunt *hunt, struct debug_file candidate, int err, const char *name)
{
	const char *cause;

	err = err ?: open_elf(&candidate, candidate.is_kept || !hunt->search->is_recording);
	if (err) {
		part_close(&candidate.part);
		free(candidate.path);
		cause = cause_of(err);
	} else {
		*hunt->file = candidate;
		/* The table of sections comes last, so a file that was cut short has none. */
		cause = elf_nextscn(candidate.elf, NULL) ? hunt->refuse(hunt) : "it is damaged";
	}
	if (!cause)
		return true;
	debug_file_close(hunt->file);
	if (*cause && !hunt->cause) {
		hunt->cause = cause;
		(void)snprintf(hunt->culprit, sizeof(hunt->culprit), "%s", name);
	}
	return false;
}

bool hunt_kept(struct hunt *hunt, const char *member)
{
	const struct debug_search *search = hunt->search;

	for (unsigned int place = 0; place < search->kept_places; place++) {
		struct debug_file candidate = { .is_kept = true };
		int err = search->open_kept(search, place, member, &candidate.part);

		if (try_file(hunt, candidate, err, "the copy in the archive or the cache"))
			return true;
	}
	return false;
}

static bool try_path(struct hunt *hunt, int root, const char *path)
{
	struct debug_file candidate = { .root = root, .path = strdup(path) };
	struct stat status = { 0 };
	int err = part_open(&candidate.part, root, path, &status);

	/* Debug information names the folders of its builder, which are often closed to others. */
	if (err == -EACCES && faccessat(root, path + (root != OUR_ROOT && *path == '/'), F_OK, 0))
		err = -ENOENT;
	candidate.made = status.st_mtim;
	return try_file(hunt, candidate, candidate.path ? err : -ENOMEM, path);
}

bool hunt_at(struct hunt *hunt, const char *format, ...)
{
	int root = hunt->search->root, length;
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return length < PATH_MAX &&
	       (try_path(hunt, root, path) || (root != OUR_ROOT && try_path(hunt, OUR_ROOT, path)));
}

bool hunt_by_build_id(struct hunt *hunt, const struct build_id *id)
{
	char digits[FILE_KEY_SIZE];

	format_hex(digits, id->bytes, id->size);
	return id->size && hunt_at(hunt, DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits, digits + 2);
}

bool hunt_on_servers(struct hunt *hunt, const struct build_id *id)
{
	const struct debug_search *search = hunt->search;
	struct server_request request = { SERVED_DEBUG, id, search->path, &search->watcher };
	struct debug_file candidate = { 0 };

	return !search->is_recording && !server_fetch(&request, &candidate.part) &&
	       try_file(hunt, candidate, 0, "the file from debuginfod");
}

static int folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

/* Makes @path that of the file to which it links. False if it is no link. */
static bool follow_link(int root, char path[PATH_MAX])
{
	char folder[PATH_MAX], target[PATH_MAX];
	int kept = folder_length(path), located;
	ssize_t length;

	(void)snprintf(folder, sizeof(folder), "%.*s.", kept, path);
	located = locate_in_root(root, folder);
	if (located < 0)
		return false;
	length = readlinkat(located, path + kept, target, sizeof(target));
	close(located);
	if (length <= 0 || kept + length >= PATH_MAX)
		return false;
	if (*target == '/')
		kept = 0;
	memcpy(path + kept, target, length);
	path[kept + length] = '\0';
	return true;
}

bool hunt_beside(struct hunt *hunt, int root, const char *path, const char *name, bool is_suffix)
{
	char link[PATH_MAX];
	int links = 0;

	if (!path || !strchr(path, '/'))
		return false;
	(void)snprintf(link, sizeof(link), "%s", path);
	do {
		if (hunt_at(hunt, "%.*s%s", is_suffix ? PATH_MAX : folder_length(link), link, name))
			return true;
	} while (++links < MOST_LINKS && follow_link(root, link));
	return false;
}
