// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "source/emu_triggers.h"

struct pool_code pool_code_at(int fd, uint64_t offset)
{
	struct pool_code code = { 0 };
	/* The next page may not have been moved. */
	size_t wanted = MIN(sizeof(code.bytes), POOL_PAGE - offset % POOL_PAGE);
	ssize_t size = fd < 0 ? 0 : pread(fd, code.bytes, wanted, offset);

	code.size = MAX(size, 0);
	return code;
}

/* Returns its number, which counts from 1. */
static int add_file(struct pool_triggers *shared, int fd, struct dstrace_error *error)
{
	struct stat status;
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	for (int i = 0; i < POOL_PLACE_FILES; i++) {
		struct pool_stop *file = &shared->files[i];
		bool is_new = !file->path[0];

		if (fstat(fd, &status) ||
		    (is_new && readlink(link, file->path, sizeof(file->path) - 1) < 0))
			return dstrace_fail(error, -errno,
					    "cannot find the file of a start or a stop: %s",
					    strerror(errno));
		if (is_new || (file->device == status.st_dev && file->inode == status.st_ino)) {
			file->device = status.st_dev;
			file->inode = status.st_ino;
			return i + 1;
		}
	}
	return dstrace_fail(error, -EINVAL,
			    "the start and the stops have code in more than %d files; "
			    "name one file, as in FILE:LINE@PROGRAM",
			    POOL_PLACE_FILES);
}

int pool_set_triggers(struct pool *pool, const struct triggers *triggers,
		      struct dstrace_error *error)
{
	struct pool_triggers *shared = &pool->triggers;

	if (triggers->places.count > POOL_PLACES)
		return dstrace_fail(error, -EINVAL,
				    "the start and the stops have %zu addresses, and emulation "
				    "watches %d; name a place that is inlined less often",
				    triggers->places.count, POOL_PLACES);
	for (size_t i = 0; i < triggers->places.count; i++) {
		const struct dstrace_ioc_place *place = &triggers->places.at[i];
		int file = place->fd < 0 ? 0 : add_file(shared, place->fd, error);

		if (file < 0)
			return file;
		shared->places[i] = (struct pool_place){ place->start, file, place->trigger,
							 pool_code_at(place->fd, place->start) };
	}
	memcpy(shared->counts, triggers->counts, sizeof(shared->counts));
	shared->place_count = triggers->places.count;
	return 0;
}
