// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/clock.h"
#include "base/procfs.h"
#include "keep/jit_watch.h"
#include "keep/mapped_file.h"
#include "store/jit_map.h"

/* Each holds up to three descriptors. */
#define MOST_WATCHED 128

/* Of file times against the clock, on a network file system. */
#define CLOCK_SLACK_NS (2 * NS_PER_SECOND)

struct jit_process {
	pid_t pid;
	pid_t own_pid; /* in its own PID namespace */
	uid_t owner;
	int64_t started; /* by CLOCK_REALTIME; or when it first mapped code */
	int tmp;	 /* O_PATH, or -1 */
	struct part map;
	struct part dump;
};

static FILE *open_proc(pid_t pid, const char *name)
{
	char path[64];

	(void)snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

static pid_t read_own_pid(pid_t pid)
{
	FILE *file = open_proc(pid, "status");
	char line[512];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "NSpid:\t", strlen("NSpid:\t")))
			pid = strtol(strrchr(line, '\t'), NULL, 10);
	}
	if (file)
		(void)fclose(file);
	return pid;
}

/* By CLOCK_REALTIME; 0 if it has gone. */
static int64_t read_start(pid_t pid)
{
	FILE *file = open_proc(pid, "stat");
	char line[1024], *field;

	if (!file)
		return 0;
	line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
	(void)fclose(file);
	/* The name is field 2, and the start, in ticks since the boot, field 22. */
	field = strrchr(line, ')');
	for (int i = 2; field && i < 22; i++)
		field = strchr(field + 1, ' ');
	return field ? clock_in_ns(CLOCK_REALTIME) - clock_in_ns(CLOCK_BOOTTIME) +
			       strtoll(field, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK))
		     : 0;
}

static struct jit_process *watch_process(struct jit_watch *watch, const struct dstrace_origin *at)
{
	struct jit_process *process;
	int root;

	for (size_t i = 0; i < watch->watched.count; i++) {
		if (watch->watched.at[i]->pid == at->pid)
			return watch->watched.at[i];
	}
	process = watch->watched.count < MOST_WATCHED ? malloc(sizeof(*process)) : NULL;
	if (!process || !array_add(&watch->watched, process)) {
		free(process);
		return NULL;
	}
	root = task_root_open(at->tid);
	*process = (struct jit_process){
		.pid = at->pid,
		.own_pid = read_own_pid(at->pid),
		.owner = read_status_number(at->pid, "Uid:"),
		.started = read_start(at->pid) ?: realtime_of(at->time),
		.tmp = locate_in_root(root, "/tmp"),
		.map.fd = -1,
		.dump.fd = -1,
	};
	if (root != OUR_ROOT)
		close(root);
	return process;
}

/* False if there is none. */
static bool open_map(struct jit_process *process, struct part *map)
{
	struct stat status;
	int err = process->tmp < 0 ? -ENOENT
				   : jit_map_open(map, process->tmp, process->own_pid,
						  process->owner, &status);
	int64_t user = err == -EPERM ? read_status_number(process->pid, "Uid:") : -1;

	/* A daemon may have changed its user since. */
	if (user >= 0) {
		process->owner = user;
		err = jit_map_open(map, process->tmp, process->own_pid, process->owner, &status);
	}
	return !err;
}

static bool is_generated(const struct dstrace_writer_mapping *mapping)
{
	const char *path = mapping->path ?: "";

	return !*path || !strncmp(path, "//", 2) || !strncmp(path, "/memfd:", strlen("/memfd:")) ||
	       !strncmp(path, "/dev/zero", strlen("/dev/zero")) ||
	       !strncmp(path, "[anon", strlen("[anon")) || !strcmp(path, "[heap]");
}

void jit_watch_notice(struct jit_watch *watch, const struct dstrace_origin *at,
		      const struct dstrace_writer_mapping *mapping, int located)
{
	const uint64_t *finished = table_get(&watch->finished, at->pid);
	bool is_late = finished && at->time <= *finished;
	bool is_dump = mapping->path && is_jitdump_path(mapping->path);
	struct jit_process *process;
	struct stat status;

	if (at->pid <= 0 || !(mapping->prot & PROT_EXEC) || !(is_dump || is_generated(mapping)) ||
	    (is_late && !is_dump))
		return;
	process = watch_process(watch, at);
	/* Its map has been saved already. */
	if (process && is_late && process->tmp >= 0) {
		close(process->tmp);
		process->tmp = -1;
	}
	if (process && is_dump && process->dump.fd < 0 &&
	    (located < 0 || part_reopen(&process->dump, located, NULL)))
		mapped_file_open(&process->dump, &status, at->tid, mapping, INT64_MAX,
				 &(struct neighbours){ 0 });
}

/* Returns its inode, or 0. */
static ino_t put_map(const struct jit_process *process, const struct part *map, ino_t except,
		     FILE *out)
{
	char buffer[32 << 10];
	struct stat status;
	ssize_t size;

	if (map->fd < 0 || fstat(map->fd, &status))
		return 0;
	/* An earlier process with this id may have left it. */
	if (status.st_ino == except ||
	    time_in_ns(&status.st_mtim) + CLOCK_SLACK_NS < process->started)
		return status.st_ino;
	for (off_t at = 0; ftello(out) < LARGEST_JIT_MAP &&
			   (size = pread(map->fd, buffer, sizeof(buffer), at)) > 0;
	     at += size)
		(void)fwrite(buffer, 1, size, out);
	(void)fputc('\n', out);
	return status.st_ino;
}

/* Returns whether the recording should have the result, even if that is empty. */
static bool put_names(struct jit_process *process, FILE *out)
{
	ino_t first = put_map(process, &process->map, 0, out);
	bool found = first || process->own_pid != process->pid;
	struct stat status;
	struct part last;

	/* Some tools remove the map and write it anew. */
	if (open_map(process, &last)) {
		put_map(process, &last, first, out);
		part_close(&last);
		found = true;
	}
	if (process->dump.fd >= 0 && !fstat(process->dump.fd, &status)) {
		process->dump.size = status.st_size;
		jitdump_to_map(&process->dump, out);
		found = true;
	}
	return found;
}

static void *pack(const char *text, size_t size, size_t *packed_size)
{
	void *packed = malloc(ZSTD_compressBound(size));
	ZSTD_CCtx *context = ZSTD_createCCtx();

	*packed_size = 0;
	if (packed && context &&
	    !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1)))
		*packed_size =
			ZSTD_compress2(context, packed, ZSTD_compressBound(size), text, size);
	ZSTD_freeCCtx(context);
	if (*packed_size && !ZSTD_isError(*packed_size))
		return packed;
	free(packed);
	return NULL;
}

static void save_names(struct jit_watch *watch, struct jit_process *process)
{
	struct jit_names names = { .pid = process->pid };
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	bool found = out && put_names(process, out);

	if (out && !fclose(out) && found)
		names.packed = pack(text, size, &names.size);
	if (names.packed && !array_add(&watch->ended, names))
		free(names.packed);
	free(text);
}

/* Mappings that it made earlier may be noticed yet, and must not start the watch again. */
static void note_finished(struct jit_watch *watch, pid_t pid)
{
	uint64_t *time = table_get(&watch->finished, pid) ?: malloc(sizeof(*time));

	if (time && table_put(&watch->finished, pid, time))
		*time = clock_in_ns(CLOCK_MONOTONIC);
	else
		free(time);
}

static void free_process(struct jit_process *process)
{
	if (process->tmp >= 0)
		close(process->tmp);
	part_close(&process->map);
	part_close(&process->dump);
	free(process);
}

void jit_watch_poll(struct jit_watch *watch, bool all)
{
	for (size_t i = watch->watched.count; i--;) {
		struct jit_process *process = watch->watched.at[i];

		if (!all && (!kill(process->pid, 0) || errno != ESRCH)) {
			/* Early, since a script may remove it as soon as the process has ended. */
			if (process->map.fd < 0)
				open_map(process, &process->map);
			continue;
		}
		save_names(watch, process);
		note_finished(watch, process->pid);
		free_process(process);
		watch->watched.at[i] = watch->watched.at[--watch->watched.count];
	}
}

void jit_watch_free(struct jit_watch *watch)
{
	for (size_t i = 0; i < watch->watched.count; i++)
		free_process(watch->watched.at[i]);
	for (size_t i = 0; i < watch->ended.count; i++)
		free(watch->ended.at[i].packed);
	for (size_t i = 0; i < watch->finished.room; i++)
		free(watch->finished.slots[i].value);
	free(watch->finished.slots);
	free(watch->watched.at);
	free(watch->ended.at);
}
