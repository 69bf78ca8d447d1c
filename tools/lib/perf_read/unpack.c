// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "perf_read/unpack.h"

static int cannot_keep(const struct unpacker *unpacker, int code, const char *cause)
{
	return dstrace_fail(unpacker->error, code, "cannot unpack %s in %s: %s. %s.",
			    unpacker->records->name, room_temporary_folder(),
			    cause ?: strerror(-code),
			    code == -EFBIG ? "Raise that limit" : "Set TMPDIR to another folder");
}

int unpacker_open(struct records *records, struct unpacker **opened, struct dstrace_error *error)
{
	struct unpacker *unpacker = calloc(1, sizeof(*unpacker));
	char *path;
	int err;

	if (!unpacker)
		return dstrace_no_memory(error);
	unpacker->records = records;
	unpacker->error = error;
	unpacker->fd = -1;
	unpacker->zstd = ZSTD_createDCtx();
	if (!unpacker->zstd || asprintf(&path, "%s/dstrace.XXXXXX", room_temporary_folder()) < 0) {
		unpacker_close(unpacker, -ENOMEM);
		return dstrace_no_memory(error);
	}
	unpacker->fd = mkostemp(path, O_CLOEXEC);
	err = unpacker->fd < 0 ? cannot_keep(unpacker, -errno, NULL) : 0;
	if (err) {
		unpacker_close(unpacker, err);
	} else {
		unlink(path);
		room_open(&unpacker->room, unpacker->fd, 0);
		*opened = unpacker;
	}
	free(path);
	return err;
}

int unpacker_write(struct unpacker *unpacker, const void *bytes, size_t size)
{
	uint64_t end = unpacker->size + size;
	char cause[128];

	if (room_ask(&unpacker->room, unpacker->size, end) < end)
		return cannot_keep(unpacker, room_explain(&unpacker->room, cause, sizeof(cause)),
				   cause);
	for (size_t at = 0; at < size;) {
		ssize_t done = TEMP_FAILURE_RETRY(
			pwrite(unpacker->fd, (const char *)bytes + at, size - at, unpacker->size));

		if (done <= 0)
			return cannot_keep(unpacker, done ? -errno : -ENOSPC, NULL);
		at += done;
		unpacker->size += done;
	}
	return 0;
}

int unpacker_close(struct unpacker *unpacker, int result)
{
	struct records *records = unpacker->records;

	if (!result || result == -EBADMSG) {
		records_unmap(records);
		close(records->fd);
		*records = (struct records){ .fd = unpacker->fd,
					     .name = records->name,
					     .file_size = unpacker->size };
	} else if (unpacker->fd >= 0) {
		close(unpacker->fd);
	}
	ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker);
	return result;
}
