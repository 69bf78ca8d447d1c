// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "emu/handover.h"
#include "emu/writers.h"

static void close_file(struct dstrace_ioc_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	if (file->root >= 0)
		close(file->root);
	file->fd = file->root = -1;
}

/* Without descriptors it still tells the keeper that the inode may hold another file by now. */
static struct dstrace_ioc_file open_offered(const struct file_offer *offer, pid_t tid)
{
	struct dstrace_ioc_file file = {
		.size = sizeof(file),
		.major = offer->major,
		.minor = offer->minor,
		.inode = offer->inode,
		.time = offer->time,
	};
	char path[sizeof(offer->path) + 1];
	struct stat status;

	(void)snprintf(path, sizeof(path), "/proc/%d/root", tid);
	file.root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	(void)snprintf(path, sizeof(path), "%.*s", (int)sizeof(offer->path), offer->path);
	file.fd = openat(file.root, path + (file.root >= 0), O_PATH | O_CLOEXEC);
	if (fstat(file.fd, &status) || status.st_ino != file.inode || !S_ISREG(status.st_mode)) {
		close_file(&file);
		return file;
	}
	file.file_size = status.st_size;
	file.modified = time_in_ns(&status.st_mtim);
	return file;
}

void handover_answer(struct handover *handover, struct pool *pool, struct emu_tracer *tracer)
{
	struct file_offer *offer = &tracer->offer;

	if (!shared_load(&offer->waiting))
		return;
	if (handover->head - shared_load(&handover->tail) < MOST_HANDED) {
		handover->files[handover->head % MOST_HANDED] = open_offered(offer, tracer->tid);
		offer->has_writer =
			file_has_writer(handover->files[handover->head % MOST_HANDED].fd);
		shared_store(&handover->head, handover->head + 1);
	} else {
		shared_store(&pool->dropped_time, offer->time);
	}
	shared_store(&offer->waiting, false);
	shared_wake(&offer->waiting);
}

void handover_next(struct handover *handover, struct pool *pool, struct dstrace_ioc_file *file)
{
	*file = (struct dstrace_ioc_file){ .size = sizeof(*file), .fd = -1, .root = -1 };
	if (handover->tail != shared_load(&handover->head)) {
		*file = handover->files[handover->tail % MOST_HANDED];
		shared_store(&handover->tail, handover->tail + 1);
	}
	file->dropped_time = shared_load(&pool->dropped_time);
}

void handover_close(struct handover *handover)
{
	for (; handover->tail != handover->head; handover->tail++)
		close_file(&handover->files[handover->tail % MOST_HANDED]);
}
