// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd_errors.h>

#include "base/array.h"
#include "perf_file/format.h"
#include "perf_write/store.h"

/* Small enough to stay in the cache between the checksum and the write. */
#define PLAIN_BATCH (256 << 10)
#define LEAST_BATCH (64 << 10)

/* Samples repeat at length, and on those level 3 is as fast as any below it. */
#define SAMPLES_LEVEL 3

/* PT is dense and can come faster than any level but the last takes it. */
static const int chunk_levels[] = { 1, -1, -8, -64 };

/* The header's frame is padded to this, so that it can be rewritten in its place. */
#define HEADER_FRAME_SIZE 256

#define LANDMARK_SIZE 128

/* In @store->frame, the frame is made here, and its label and record's header go before it. */
#define FRAME_AT   (HEADER_FRAME_SIZE + sizeof(struct perf_event_header))
#define FRAME_ROOM (FRAME_STORED_MAX - sizeof(struct frame_label))

/* What frames may add to bytes that do not compress: this much, and one part in so many. */
#define GROWTH_BYTES 1024
#define GROWTH_SHARE 64

void store_open(struct store *store, int fd, bool regular, uint64_t max_size)
{
	*store = (struct store){ .fd = fd, .regular = regular, .batch = PLAIN_BATCH };
	room_open(&store->room, fd, max_size);
}

int store_begin_packing(struct store *store, enum packing packing)
{
	store->packing = packing;
	store->plain = store->size;
	store->frame = malloc(FRAME_AT + FRAME_ROOM);
	store->zstd = ZSTD_createCCtx();
	if (!store->frame || !store->zstd)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(store->zstd, ZSTD_c_compressionLevel,
			       packing == PACKING_FILE ? chunk_levels[0] : SAMPLES_LEVEL);
	ZSTD_CCtx_setParameter(store->zstd, ZSTD_c_checksumFlag, 1);
	return 0;
}

void store_keep_up(struct store *store, bool behind)
{
	if (store->packing != PACKING_FILE)
		return;
	if (behind && store->haste < ARRAY_SIZE(chunk_levels) - 1)
		store->haste++;
	else if (!behind && store->haste)
		store->haste--;
	ZSTD_CCtx_setParameter(store->zstd, ZSTD_c_compressionLevel, chunk_levels[store->haste]);
}

/* As by "cp other FILE". Writing on would spoil that program's file too. */
static bool is_overwritten(const struct store *store)
{
	struct statx file;

	return store->regular &&
	       !statx(store->fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_SIZE, &file) &&
	       file.stx_size != store->size;
}

/* Of bytes that are never rewritten. It finds an overwrite that has left the size as it was. */
static uint32_t read_landmark(const struct store *store)
{
	char bytes[LANDMARK_SIZE] = "";

	return pread(store->fd, bytes, sizeof(bytes), HEADER_FRAME_SIZE) < 0
		       ? 0
		       : checksum(0, bytes, sizeof(bytes));
}

static int write_at(struct store *store, uint64_t place, const char *bytes, size_t size)
{
	if (is_overwritten(store))
		return STORE_OVERWRITTEN;
	for (size_t at = 0; at < size;) {
		ssize_t done =
			TEMP_FAILURE_RETRY(pwrite(store->fd, bytes + at, size - at, place + at));

		if (done <= 0)
			return done ? -errno : -ENOSPC;
		at += done;
		store->size = MAX(store->size, place + at);
	}
	if (store->regular && !store->landmark && store->size >= HEADER_FRAME_SIZE + LANDMARK_SIZE)
		store->landmark = read_landmark(store);
	return 0;
}

/* Writes the frame that has been made, of which @label has the offset and the sizes. */
static int write_frame(struct store *store, uint64_t place, struct frame_label label)
{
	struct perf_event_header header = { .type = RECORD_COMPRESSED };
	size_t before = store->packing == PACKING_RECORDS ? sizeof(header) : 0;
	size_t size = place ? roundup(sizeof(label) + label.packed_size, 8) : HEADER_FRAME_SIZE;
	size_t lead = size - label.packed_size;
	char *start = memset(store->frame + FRAME_AT - lead, 0, lead);

	label.magic = FRAME_MAGIC;
	label.length = lead - offsetof(struct frame_label, place);
	label.place = place + before;
	label.plain = store->plain;
	label.check = frame_label_check(&label);
	header.size = before + size;
	memcpy(start, &label, sizeof(label));
	memcpy(start - before, &header, before);
	return write_at(store, place, start - before, before + size);
}

/* Writes a frame of as many of @size bytes as fit in one, and sets @size to that. */
static int pack(struct store *store, uint64_t place, uint64_t offset, const char *bytes,
		size_t *size)
{
	size_t packed;

	for (;;) {
		packed = ZSTD_compress2(store->zstd, store->frame + FRAME_AT, FRAME_ROOM, bytes,
					*size);
		if (!ZSTD_isError(packed))
			break;
		if (ZSTD_getErrorCode(packed) != ZSTD_error_dstSize_tooSmall)
			return -ENOMEM;
		*size /= 2;
	}
	/* Aim at frames that are three quarters full, so that few are made twice. */
	if (*size >= LEAST_BATCH / 2)
		store->batch =
			MIN(MAX((uint64_t)*size * (FRAME_ROOM / 4 * 3) / packed, LEAST_BATCH),
			    STORE_BATCH_MAX);
	return write_frame(
		store, place,
		(struct frame_label){ .offset = offset, .size = *size, .packed_size = packed });
}

int store_append(struct store *store, uint64_t offset, const char *bytes, size_t size)
{
	int err = 0;

	if (!store->packing)
		return write_at(store, store->size, bytes, size);
	for (size_t done = 0, part; done < size && !err; done += part) {
		part = size - done;
		err = pack(store, store->size, offset + done, bytes + done, &part);
	}
	return err;
}

int store_rewrite_header(struct store *store, const void *bytes, size_t size)
{
	return store->packing ? pack(store, 0, 0, bytes, &size) : write_at(store, 0, bytes, size);
}

uint64_t store_room(struct store *store, uint64_t wanted)
{
	uint64_t start = store->size + (store->packing ? GROWTH_BYTES : 0);
	uint64_t most = wanted + (store->packing ? wanted / GROWTH_SHARE : 0);
	uint64_t end = room_ask(&store->room, store->size, start + most);
	uint64_t room = end > start ? end - start : 0;

	if (room == most)
		return wanted;
	return store->packing ? room - room / GROWTH_SHARE : room;
}

uint64_t store_try_packing(struct store *store, const char *bytes, size_t size)
{
	size_t packed = store->packing
				? ZSTD_compress2(store->zstd, store->frame, FRAME_ROOM, bytes, size)
				: size;

	return ZSTD_isError(packed) ? size : packed;
}

int store_finish(struct store *store)
{
	if (is_overwritten(store) || (store->landmark && read_landmark(store) != store->landmark))
		return STORE_OVERWRITTEN;
	room_release(&store->room, store->size);
	return 0;
}

void store_free(struct store *store)
{
	ZSTD_freeCCtx(store->zstd);
	free(store->frame);
}
