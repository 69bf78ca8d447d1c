// SPDX-License-Identifier: GPL-2.0
/* A thread gets a name through prctl(), or when any thread of its process writes to its comm. */
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "emu/ids.h"
#include "guest.h"
#include "guest_process.h"
#include "names.h"
#include "thread.h"

/* Until then no write needs a look. The descriptor may be copied, so its number is no help. */
static bool has_opened_comm;

static void log_name(struct dstrace_log_name *record)
{
	thread_log_change(DSTRACE_LOG_RENAME, &record->header, sizeof(*record));
}

void names_after_prctl(uint64_t option)
{
	struct dstrace_log_name record = {};

	if (option != PR_SET_NAME || !thread_tracer() || prctl(PR_GET_NAME, record.name))
		return;
	record.tid = thread_tracer()->tid;
	log_name(&record);
}

static bool is_comm(const char *path)
{
	return path && !strcmp(basename(path), "comm");
}

void names_after_open(uint64_t path, uint64_t flags)
{
	if ((flags & O_ACCMODE) != O_RDONLY && is_comm(lock_user_string(path)))
		shared_store(&has_opened_comm, true);
}

/* The file has the name, and then a newline. */
static bool read_name(const char *path, struct dstrace_log_name *record)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, record->name, sizeof(record->name));

	if (fd >= 0)
		close(fd);
	if (length > 0)
		record->name[length - 1] = '\0';
	return length > 0;
}

void names_after_write(int fd)
{
	struct dstrace_log_name record = {};
	char link[64], path[PATH_MAX] = "";
	struct statfs system;

	if (!shared_load(&has_opened_comm) || fstatfs(fd, &system) ||
	    system.f_type != PROC_SUPER_MAGIC || !thread_tracer())
		return;
	snprintf(link, sizeof(link), "/proc/thread-self/fd/%d", fd);
	if (readlink(link, path, sizeof(path) - 1) < 0 || !is_comm(path) ||
	    !read_name(link, &record))
		return;
	*basename(path) = '\0';
	record.tid = ids_innermost(path);
	if (record.tid > 0)
		record.tid = ids_translate(process.pool, thread_tracer(), record.tid);
	if (record.tid > 0)
		log_name(&record);
}
