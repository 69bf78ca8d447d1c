// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* What /proc says of tasks that were running before the trace began. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "emu/maps_path.h"
#include "live/recorder.h"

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

bool thread_is_dead(pid_t tid)
{
	char state[256];

	return !read_status(tid, "State:", state, sizeof(state)) || strchr("ZX", state[0]);
}

static int write_name(struct merge *merge, const struct dstrace_origin *task, uint64_t time)
{
	FILE *file = open_proc(task->tid, "comm");
	struct dstrace_origin at;
	char name[64] = "";
	size_t length;

	if (!file)
		return 0;
	length = fread(name, 1, sizeof(name) - 1, file);
	fclose(file);
	if (length)
		name[length - 1] = '\0';
	at = merge_origin(merge, task, time);
	return dstrace_writer_comm(merge->writer, &at, name, false, merge->error);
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

static int visit_maps(pid_t tid, bool data_too, mapping_visitor *visit, void *context)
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

struct listing {
	struct merge *merge;
	const struct dstrace_origin *task;
	int count;
};

static int write_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct listing *listing = argument;
	struct dstrace_origin at = merge_origin(listing->merge, listing->task, 0);

	listing->count++;
	return dstrace_writer_mmap(listing->merge->writer, &at, mapping, listing->merge->error);
}

/* Returns how many there were: a leader that has exited shows none. */
static int write_mappings(struct merge *merge, const struct dstrace_origin *task)
{
	struct listing listing = { merge, task, 0 };
	int result = visit_maps(task->tid, merge->data_maps, write_mapping, &listing);

	if (!result && merge->saves_code)
		result = code_write_live(merge, task, false);
	return result ?: listing.count;
}

static int write_process(struct merge *merge, pid_t pid, uint64_t time)
{
	id_list tids = {};
	int result = list_threads(pid, &tids) == -ENOMEM ? dstrace_no_memory(merge->error) : 0;
	int mappings = 0;

	for (size_t i = 0; i < tids.count && !result && mappings >= 0; i++) {
		struct dstrace_origin task = { .pid = pid, .tid = tids.at[i], .cpu = -1 };

		result = write_name(merge, &task, time);
		if (!result && !mappings)
			mappings = write_mappings(merge, &task);
	}
	free(tids.at);
	return mappings < 0 ? mappings : result;
}

int write_running_tasks(struct merge *merge, pid_t pid, uint64_t time)
{
	id_list pids = {};
	int result;

	if (pid != EVERY_PROCESS)
		return write_process(merge, pid, time);

	result = list_numbers("/proc", &pids);
	if (result)
		result = dstrace_fail(merge->error, result, "cannot list /proc: %s",
				      strerror(-result));
	for (size_t i = 0; i < pids.count && !result; i++)
		result = write_process(merge, pids.at[i], time);
	free(pids.at);
	return result;
}

int write_surviving_code(struct merge *merge, bool of_every_process)
{
	id_list pids = {};
	int result = 0;

	if (of_every_process)
		list_numbers("/proc", &pids);
	for (size_t i = 0; i < pids.count && !result; i++) {
		struct dstrace_origin task = { .pid = pids.at[i], .tid = pids.at[i], .cpu = -1 };

		result = code_write_live(merge, &task, true);
	}
	for (size_t i = 0; i < merge->survivors.count && !result; i++)
		result = code_write_live(merge, &merge->survivors.at[i], true);
	free(pids.at);
	return result;
}
