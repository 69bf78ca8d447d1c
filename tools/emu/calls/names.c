// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/prctl.h>

#include "cache/log.h"
#include "calls/names.h"
#include "emu/ids_ask.h"

void name_set(struct thread *thread)
{
	struct dstrace_log_name record = { .tid = thread->tracer->tid };

	if (!sys(prctl, PR_GET_NAME, record.name))
		log_change(thread, DSTRACE_LOG_RENAME, &record.header, sizeof(record));
}

/* The file has the name, and then a newline. */
static bool read_name(struct dstrace_log_name *record, const char *path)
{
	long fd = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), size;

	if (failed(fd))
		return false;
	size = sys(read, fd, record->name, sizeof(record->name));
	sys(close, fd);
	if (size > 0)
		record->name[size - 1] = '\0';
	return size > 0;
}

void name_written(struct thread *thread, const struct task_file *comm)
{
	struct dstrace_log_name record = { .tid = task_file_inner_id(comm) };

	if (record.tid <= 0 || !read_name(&record, comm->path))
		return;
	record.tid = ids_translate(space.pool, thread->tracer, record.tid);
	if (record.tid > 0)
		log_change(thread, DSTRACE_LOG_RENAME, &record.header, sizeof(record));
}
