/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The reader needs to seek and to map. So input that is piped or compressed is first unpacked into
 * a file with no name, in $TMPDIR or /var/tmp, which then takes the place of the input.
 */
#ifndef DSTRACE_PERF_READ_UNPACK_H
#define DSTRACE_PERF_READ_UNPACK_H

#include <zstd.h>

#include "base/room.h"
#include "perf_file/records.h"

/* Room for a whole record, after what is left of the one before. */
#define UNPACK_BUFFER (256 << 10)

struct unpacker {
	struct records *records;
	struct dstrace_error *error;
	ZSTD_DCtx *zstd;
	int fd;
	struct room room;
	uint64_t size;
	size_t buffered;
	char buffer[UNPACK_BUFFER];
};

int unpacker_open(struct records *records, struct unpacker **opened, struct dstrace_error *error);
int unpacker_write(struct unpacker *unpacker, const void *bytes, size_t size);

/* Frees @unpacker and returns @result. After 0 or -EBADMSG its file has replaced the input. */
int unpacker_close(struct unpacker *unpacker, int result);

#endif
