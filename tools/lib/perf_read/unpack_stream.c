// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Input that can only be read from start to end: a pipe, a zstd file, or both. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "perf_read/unpack.h"

#define CHUNK (128 << 10)
/* A named pipe that nobody opens would otherwise hang its reader. */
#define WRITER_WAIT_MS 5000

struct input {
	struct records *records;
	bool is_pipe;
	uint64_t offset;
	ZSTD_inBuffer chunk;
	char bytes[CHUNK];
};

static ssize_t read_some(const struct input *input, char *to, size_t size)
{
	struct pollfd wanted = { input->records->fd, POLLIN, 0 };
	ssize_t done;

	if (!input->is_pipe)
		return TEMP_FAILURE_RETRY(pread(wanted.fd, to, size, input->offset));
	do {
		poll(&wanted, 1, WRITER_WAIT_MS);
		done = read(wanted.fd, to, size);
	} while (done < 0 && (errno == EAGAIN || errno == EINTR));
	return done;
}

/* The chunk is short only at the end. */
static int read_chunk(struct input *input, struct dstrace_error *error)
{
	ssize_t done = 1;

	input->chunk = (ZSTD_inBuffer){ input->bytes, 0, 0 };
	while (done && input->chunk.size < CHUNK) {
		done = read_some(input, input->bytes + input->chunk.size,
				 CHUNK - input->chunk.size);
		if (done < 0)
			return dstrace_fail(error, -errno, "cannot read %s: %s",
					    input->records->name, strerror(errno));
		input->chunk.size += done;
		input->offset += done;
	}
	return 0;
}

/* pzstd begins with a frame that is to be skipped. */
static bool is_zstd(const ZSTD_inBuffer *start)
{
	uint32_t magic = 0;

	if (start->size >= sizeof(magic))
		memcpy(&magic, start->src, sizeof(magic));
	return magic == ZSTD_MAGICNUMBER ||
	       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static int damaged(const struct spool *spool, const char *cause)
{
	return dstrace_fail(spool->error, -EBADMSG,
			    "cannot decompress all of %s: %s. Copy or compress it again.",
			    spool->records->name, cause);
}

/* @missing becomes 0 at the end of a frame. */
static int expand_chunk(struct spool *spool, ZSTD_inBuffer *chunk, size_t *missing)
{
	bool full = false;
	int err = 0;

	while (!err && (chunk->pos < chunk->size || (full && *missing))) {
		ZSTD_outBuffer out = { spool->buffer, sizeof(spool->buffer), 0 };

		*missing = ZSTD_decompressStream(spool->zstd, &out, chunk);
		if (ZSTD_isError(*missing))
			return damaged(spool, ZSTD_getErrorName(*missing));
		full = out.pos == out.size;
		err = spool_write(spool, out.dst, out.pos);
	}
	return err;
}

static bool may_be_a_recording(const struct spool *spool)
{
	char magic[sizeof(FILE_MAGIC) - 1];

	return pread(spool->fd, magic, sizeof(magic), 0) != sizeof(magic) ||
	       !memcmp(magic, FILE_MAGIC, sizeof(magic));
}

static int copy_input(struct input *input, bool raw, struct dstrace_error *error)
{
	bool compressed = is_zstd(&input->chunk);
	struct spool *spool;
	size_t missing = 0;
	int err = spool_open(input->records, &spool, error);

	if (err)
		return err;
	while (!err) {
		err = compressed ? expand_chunk(spool, &input->chunk, &missing)
				 : spool_write(spool, input->bytes, input->chunk.size);
		if (err || (!raw && !may_be_a_recording(spool)))
			break;
		if (input->chunk.size < CHUNK) {
			err = missing ? damaged(spool, "it is cut short") : 0;
			break;
		}
		err = read_chunk(input, error);
	}
	return spool_close(spool, err);
}

int spool_stream(struct records *records, bool is_pipe, bool raw, struct dstrace_error *error)
{
	uint32_t magic;
	struct input *input;
	int err;

	if (!is_pipe && pread(records->fd, &magic, sizeof(magic), 0) == sizeof(magic) &&
	    !is_zstd(&(ZSTD_inBuffer){ &magic, sizeof(magic), 0 }))
		return 0;
	input = malloc(sizeof(*input));
	if (!input)
		return dstrace_no_memory(error);
	input->records = records;
	input->is_pipe = is_pipe;
	input->offset = 0;
	err = read_chunk(input, error);
	if (!err && input->chunk.size && (is_pipe || is_zstd(&input->chunk)))
		err = copy_input(input, raw, error);
	free(input);
	return err;
}
