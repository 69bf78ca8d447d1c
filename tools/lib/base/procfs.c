// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/procfs.h"

#define PF_IO_WORKER 0x10

static FILE *open_proc(pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	return fopen(path, "re");
}

static int list_numbers(const char *path, id_list *ids)
{
	DIR *folder = opendir(path);
	struct dirent *entry;
	int result = 0;

	ids->count = 0;
	if (!folder)
		return errno == ENOENT ? -ESRCH : -errno;
	while (!result && (entry = readdir(folder))) {
		pid_t id = strtol(entry->d_name, NULL, 10);

		if (id > 0 && !array_add(ids, id))
			result = -ENOMEM;
	}
	closedir(folder);
	return result;
}

int list_processes(id_list *pids)
{
	return list_numbers("/proc", pids);
}

int list_threads(pid_t pid, id_list *tids)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return list_numbers(path, tids);
}

/* Leaves what follows @label, and the blanks after it, in @value. */
static bool read_status(pid_t tid, const char *label, char *value, size_t size)
{
	FILE *file = open_proc(tid, "status");
	bool found = false;
	char line[256];

	while (file && !found && fgets(line, sizeof(line), file))
		found = !strncmp(line, label, strlen(label));
	if (found)
		snprintf(value, size, "%s", line + strlen(label) + 1);
	if (file)
		fclose(file);
	return found;
}

/* -1 if there is no such task or line. */
int64_t read_status_number(pid_t tid, const char *label)
{
	char value[256];

	return read_status(tid, label, value, sizeof(value)) ? strtoll(value, NULL, 10) : -1;
}

bool status_has_signal(pid_t tid, const char *label, int signal)
{
	char mask[256];

	return read_status(tid, label, mask, sizeof(mask)) &&
	       (strtoull(mask, NULL, 16) >> (signal - 1) & 1);
}

bool read_thread_name(pid_t tid, char name[THREAD_NAME_SIZE])
{
	FILE *file = open_proc(tid, "comm");
	size_t length = file ? fread(name, 1, THREAD_NAME_SIZE, file) : 0;

	name[length ? length - 1 : 0] = '\0';
	if (file)
		fclose(file);
	return file;
}

bool thread_is_io_worker(pid_t tid)
{
	FILE *file = open_proc(tid, "stat");
	char line[1024], *fields;
	unsigned int flags = 0;

	if (!file)
		return false;
	line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
	fclose(file);
	fields = strrchr(line, ')');
	return fields && sscanf(fields, ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1 &&
	       (flags & PF_IO_WORKER);
}

bool thread_is_dead(pid_t tid)
{
	char state[256];

	return !read_status(tid, "State:", state, sizeof(state)) || strchr("ZX", state[0]);
}

bool thread_is_stopped(pid_t tid)
{
	char state[256];

	return read_status(tid, "State:", state, sizeof(state)) && state[0] == 'T';
}

/* The kernel escapes newlines in a path, and nothing else. */
static char *unescape_path(char *path)
{
	path[strcspn(path, "\n")] = '\0';
	for (char *escape = path; (escape = strstr(escape, "\\012"));) {
		*escape++ = '\n';
		memmove(escape, escape + 3, strlen(escape + 3) + 1);
	}
	return path;
}

static bool parse_mapping(char *line, struct dstrace_writer_mapping *mapping)
{
	char rights[5];
	uint64_t end;
	int path = 0;

	*mapping = (struct dstrace_writer_mapping){ .size = sizeof(*mapping) };
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &mapping->start, &end, rights, &mapping->offset, &mapping->major,
		   &mapping->minor, &mapping->inode, &path) != 7 ||
	    (int64_t)mapping->start < 0)
		return false;

	mapping->length = end - mapping->start;
	mapping->prot = (rights[2] == 'x' ? PROT_EXEC : 0) | (rights[0] == 'r' ? PROT_READ : 0) |
			(rights[1] == 'w' ? PROT_WRITE : 0);
	mapping->flags = rights[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	mapping->path = unescape_path(line + path);
	return true;
}

int visit_maps(pid_t tid, bool data_too, mapping_visitor *visit, void *context)
{
	FILE *file = open_proc(tid, "maps");
	struct dstrace_writer_mapping mapping;
	char *line = NULL;
	size_t room = 0;
	int result = 0;

	while (file && !result && getline(&line, &room, file) > 0) {
		if (parse_mapping(line, &mapping) && (data_too || (mapping.prot & PROT_EXEC)))
			result = visit(&mapping, context);
	}
	free(line);
	if (file)
		fclose(file);
	return result;
}

int visit_mappings(pid_t tid, mapping_visitor *visit, void *context)
{
	return visit_maps(tid, false, visit, context);
}

bool mapping_is_writable(const struct dstrace_writer_mapping *mapping)
{
	return (mapping->prot & PROT_WRITE) || (mapping->flags & MAP_SHARED);
}

bool mapping_is_fileless(const struct dstrace_writer_mapping *mapping)
{
	return !mapping->inode ? strcmp(mapping->path, "[vdso]") != 0
			       : !strncmp(mapping->path, "/memfd:", strlen("/memfd:"));
}

static int open_with(pid_t tid, const char *name, int access)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	return open(path, access | O_CLOEXEC);
}

int open_memory(pid_t tid, int access)
{
	return open_with(tid, "mem", access);
}

int open_pagemap(pid_t tid)
{
	return open_with(tid, "pagemap", O_RDONLY);
}

void clear_soft_dirty(pid_t tid)
{
	int fd = open_with(tid, "clear_refs", O_WRONLY);

	if (fd < 0)
		return;
	(void)!write(fd, "4", 1);
	close(fd);
}

int visit_pages(pid_t tid, const struct dstrace_writer_mapping *mapping, page_visitor *visit,
		void *context)
{
	static const char zeros[CODE_PAGE_SIZE];
	int memory = open_memory(tid, O_RDONLY), result = 0;
	char page[CODE_PAGE_SIZE];

	if (memory < 0)
		return 0;
	for (uint64_t at = 0; !result && at < MIN(mapping->length, MOST_CODE_OF_A_MAPPING);
	     at += sizeof(page)) {
		if (pread(memory, page, sizeof(page), mapping->start + at) == sizeof(page) &&
		    memcmp(page, zeros, sizeof(page)) != 0)
			result = visit(mapping->start + at, page, context);
	}
	close(memory);
	return result;
}
