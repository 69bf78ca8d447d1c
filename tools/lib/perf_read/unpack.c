// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "perf_read/unpack.h"

static const char *spool_folder(void)
{
	const char *folder = secure_getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}

static int cannot_keep(const struct spool *spool, int code)
{
	return dstrace_fail(spool->error, -code,
			    "cannot unpack %s in %s: %s. Set TMPDIR to another folder.",
			    spool->records->name, spool_folder(), strerror(code));
}

int spool_open(struct records *records, struct spool **opened, struct dstrace_error *error)
{
	struct spool *spool = calloc(1, sizeof(*spool));
	char *path;
	int err;

	if (!spool)
		return dstrace_no_memory(error);
	spool->records = records;
	spool->error = error;
	spool->fd = -1;
	spool->zstd = ZSTD_createDCtx();
	if (!spool->zstd || asprintf(&path, "%s/dstrace.XXXXXX", spool_folder()) < 0) {
		spool_close(spool, -ENOMEM);
		return dstrace_no_memory(error);
	}
	spool->fd = mkostemp(path, O_CLOEXEC);
	err = spool->fd < 0 ? cannot_keep(spool, errno) : 0;
	if (err) {
		spool_close(spool, err);
	} else {
		unlink(path);
		*opened = spool;
	}
	free(path);
	return err;
}

int spool_write(struct spool *spool, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size;) {
		ssize_t done = TEMP_FAILURE_RETRY(
			pwrite(spool->fd, (const char *)bytes + at, size - at, spool->size));

		if (done <= 0)
			return cannot_keep(spool, done ? errno : ENOSPC);
		at += done;
		spool->size += done;
	}
	return 0;
}

int spool_close(struct spool *spool, int result)
{
	struct records *records = spool->records;

	if (!result || result == -EBADMSG) {
		records_unmap(records);
		close(records->fd);
		*records = (struct records){ .fd = spool->fd,
					     .name = records->name,
					     .file_size = spool->size };
	} else if (spool->fd >= 0) {
		close(spool->fd);
	}
	ZSTD_freeDCtx(spool->zstd);
	free(spool);
	return result;
}
