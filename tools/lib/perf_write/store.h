/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The bytes of the file itself: what a sink drains goes here, plain or compressed. */
#ifndef DSTRACE_PERF_WRITE_STORE_H
#define DSTRACE_PERF_WRITE_STORE_H

#include <zstd.h>

#include "base/frames.h"
#include "base/room.h"

/* The most that a sink holds. Larger frames compress better, but cost a reader more to reach. */
#define STORE_BATCH_MAX (512 << 10)

/* The failure when another program has written to the file. */
#define STORE_OVERWRITTEN (-ESTALE)

enum packing {
	PACKING_NONE,
	PACKING_RECORDS, /* frames in perf's compressed records, in its format for pipes */
	PACKING_FILE,	 /* a zstd file, whose content is a plain recording */
};

/* It starts as all zeros. */
struct store {
	int fd;
	bool regular;
	uint64_t size;
	uint32_t landmark; /* the checksum of some early bytes, once they are written */
	struct room room;
	size_t batch; /* how much it likes to get at once */

	enum packing packing;
	uint32_t plain; /* the bytes before the first frame */
	size_t haste;
	ZSTD_CCtx *zstd;
	char *frame;
};

void store_open(struct store *store, int fd, bool regular, uint64_t max_size);

/* Compresses all that comes from now on. These return 0 or a negative errno. */
int store_begin_packing(struct store *store, enum packing packing);

/* Compresses faster and worse each time that the recorder is @behind, and better when it is not. */
void store_keep_up(struct store *store, bool behind);

/* @offset counts the bytes that came before, as they were given. */
int store_append(struct store *store, uint64_t offset, const char *bytes, size_t size);

/* Replaces the file's header, which under PACKING_FILE was appended by itself. */
int store_rewrite_header(struct store *store, const void *bytes, size_t size);

/* How many of @wanted more bytes there is room for, however badly they compress. */
uint64_t store_room(struct store *store, uint64_t wanted);

/* What @size bytes would take once compressed, or more if the store does not compress. */
uint64_t store_try_packing(struct store *store, const char *bytes, size_t size);

/* After the last write, also one that failed. */
int store_finish(struct store *store);

void store_free(struct store *store);

#endif
