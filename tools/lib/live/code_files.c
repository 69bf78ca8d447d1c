// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/binary.h"
#include "base/error.h"
#include "base/procfs.h"
#include "emu/files.h"
#include "keep/former_text.h"
#include "keep/mapped_file.h"
#include "live/code_files.h"

static int try_program(const char *path, void *found)
{
	struct stat status;

	if (access(path, X_OK) || stat(path, &status) || !S_ISREG(status.st_mode))
		return -ENOENT;
	/* Without a slash, the dynamic loader would search for it as for a library. */
	return snprintf(found, PATH_MAX, "%s%s", strchr(path, '/') ? "" : "./", path) < PATH_MAX
		       ? 0
		       : -ENOENT;
}

static bool find_loader(const char *program, char loader[PATH_MAX])
{
	struct stat status;
	Elf *elf = binary_open(program, &status);
	size_t count = 0, size = 0;
	const char *image = elf ? elf_rawfile(elf, &size) : NULL;
	GElf_Phdr segment;

	loader[0] = '\0';
	if (image)
		elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count; i++) {
		if (gelf_getphdr(elf, i, &segment) && segment.p_type == PT_INTERP &&
		    segment.p_filesz < PATH_MAX && segment.p_offset < size &&
		    segment.p_filesz <= size - segment.p_offset)
			snprintf(loader, PATH_MAX, "%.*s", (int)segment.p_filesz,
				 image + segment.p_offset);
	}
	elf_end(elf);
	return loader[0];
}

/* Only the program's own loader knows where its libraries will come from. */
static FILE *list_libraries(char *program, pid_t *lister)
{
	char loader[PATH_MAX], *arguments[] = { loader, "--list", program, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], failed;
	FILE *list;

	if (!find_loader(program, loader) || pipe2(ends, O_CLOEXEC))
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	failed = posix_spawn(lister, loader, &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);

	list = failed ? NULL : fdopen(ends[0], "r");
	if (!list)
		close(ends[0]);
	return list;
}

/* From "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
static const char *library_path(char *line)
{
	char *arrow = strstr(line, " => "), *address = strrchr(line, '(');

	if (!address || address == line)
		return NULL;
	address[-1] = '\0';
	return arrow ? arrow + strlen(" => ") : line + strspn(line, "\t ");
}

static int visit_path(const char *path, file_visitor *visit, void *context)
{
	struct part file;
	int result =
		part_open(&file, OUR_ROOT, path, NULL) ? 0 : visit(&file, OUR_ROOT, path, context);

	part_close(&file);
	return result;
}

int visit_command_files(const char *command, file_visitor *visit, void *context)
{
	char program[PATH_MAX], line[2 * PATH_MAX];
	pid_t lister = 0;
	FILE *list;
	int result;

	if (strchr(command, '/'))
		snprintf(program, sizeof(program), "%s", command);
	else if (search_path(command, try_program, program))
		return 0;
	result = visit_path(program, visit, context);
	list = result ? NULL : list_libraries(program, &lister);
	while (list && !result && fgets(line, sizeof(line), list)) {
		const char *path = library_path(line);

		result = path ? visit_path(path, visit, context) : 0;
	}
	if (list)
		fclose(list);
	if (lister)
		waitpid(lister, NULL, 0);
	return result;
}

struct file_visit {
	pid_t pid;
	int root;
	file_visitor *visit;
	void *context;
	ARRAY(struct stat) seen;
};

/* A process may have many mappings of one file. With no memory, that is visited again. */
static bool is_new_file(struct file_visit *visit, const struct stat *status)
{
	for (size_t i = 0; i < visit->seen.count; i++) {
		if (visit->seen.at[i].st_dev == status->st_dev &&
		    visit->seen.at[i].st_ino == status->st_ino)
			return false;
	}
	(void)array_add(&visit->seen, *status);
	return true;
}

static int visit_mapped_file(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct file_visit *visit = argument;
	struct stat status;
	struct part file;
	int result;

	if (mapping->path[0] != '/' || mapped_file_open(&file, &status, visit->pid, mapping,
							INT64_MAX, &(struct neighbours){ 0 }))
		return 0;
	result = is_new_file(visit, &status)
			 ? visit->visit(&file, visit->root, mapping->path, visit->context)
			 : 0;
	part_close(&file);
	return result;
}

int visit_process_files(pid_t pid, file_visitor *visit, void *context)
{
	struct file_visit files = { pid, task_root_open(pid), visit, context, {} };
	int result = visit_mappings(pid, visit_mapped_file, &files)
			     ?: visit_former_text(pid, visit_mapped_file, &files);

	free(files.seen.at);
	if (files.root != OUR_ROOT)
		close(files.root);
	return result;
}

int visit_named_file(const char *path, pid_t pid, file_visitor *visit, void *context,
		     struct dstrace_error *error)
{
	int root = pid && *path == '/' ? task_root_open(pid) : OUR_ROOT;
	struct part file;
	int result = part_open(&file, root, path, NULL);

	if (result && root != OUR_ROOT) {
		close(root);
		root = OUR_ROOT;
		result = part_open(&file, root, path, NULL);
	}
	if (!result)
		result = visit(&file, root, path, context);
	else if (result == -ENOEXEC)
		result = 0;
	else
		dstrace_describe(error, result, "cannot read %s: %s", path, strerror(-result));
	part_close(&file);
	if (root != OUR_ROOT)
		close(root);
	return result;
}

bool code_offset(Elf *elf, uint64_t address, uint64_t *offset)
{
	size_t count = 0;
	GElf_Phdr segment;

	elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count; i++) {
		if (gelf_getphdr(elf, i, &segment) && segment.p_type == PT_LOAD &&
		    address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}
