// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/frames.h"
#include "perf_read/unpack.h"
#include "perf_read/unpack_stream.h"

#define CHUNK (128 << 10)
/* A named pipe that nobody opens would otherwise hang its reader. */
#define WRITER_WAIT_MS 5000

struct packed_input {
	struct records *records;
	bool is_pipe;
	uint64_t offset;
	ZSTD_inBuffer chunk;
	char bytes[CHUNK];
};

static ssize_t read_some(const struct packed_input *input, char *to, size_t size)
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
static int read_chunk(struct packed_input *input, struct dstrace_error *error)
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

/* pzstd begins with a frame that is to be skipped. Our own frames are read where they are. */
static bool is_zstd(const ZSTD_inBuffer *start)
{
	uint32_t magic = 0;

	if (start->size >= sizeof(magic) && !frames_begin(start->src, start->size))
		memcpy(&magic, start->src, sizeof(magic));
	return magic == ZSTD_MAGICNUMBER ||
	       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static int damaged(const struct unpacker *unpacker, const char *cause)
{
	return dstrace_fail(unpacker->error, -EBADMSG,
			    "cannot decompress all of %s: %s. Copy or compress it again.",
			    unpacker->records->name, cause);
}

/* @missing becomes 0 at the end of a frame. */
static int expand_chunk(struct unpacker *unpacker, ZSTD_inBuffer *chunk, size_t *missing)
{
	bool full = false;
	int err = 0;

	while (!err && (chunk->pos < chunk->size || (full && *missing))) {
		ZSTD_outBuffer out = { unpacker->buffer, sizeof(unpacker->buffer), 0 };

		*missing = ZSTD_decompressStream(unpacker->zstd, &out, chunk);
		if (ZSTD_isError(*missing))
			return damaged(unpacker, ZSTD_getErrorName(*missing));
		full = out.pos == out.size;
		err = unpacker_write(unpacker, out.dst, out.pos);
	}
	return err;
}

static bool may_be_a_recording(const struct unpacker *unpacker)
{
	char start[sizeof(struct frame_label)];

	return pread(unpacker->fd, start, sizeof(start), 0) != sizeof(start) ||
	       !memcmp(start, FILE_MAGIC, strlen(FILE_MAGIC)) ||
	       !memcmp(start, SWAPPED_FILE_MAGIC, strlen(FILE_MAGIC)) ||
	       frames_begin(start, sizeof(start));
}

static int copy_input(struct packed_input *input, bool raw, struct dstrace_error *error)
{
	bool compressed = is_zstd(&input->chunk);
	struct unpacker *unpacker;
	size_t missing = 0;
	int err = unpacker_open(input->records, &unpacker, error);

	if (err)
		return err;
	while (!err) {
		err = compressed ? expand_chunk(unpacker, &input->chunk, &missing)
				 : unpacker_write(unpacker, input->bytes, input->chunk.size);
		if (err || (!raw && !may_be_a_recording(unpacker)))
			break;
		if (input->chunk.size < CHUNK) {
			err = missing ? damaged(unpacker, "it is cut short") : 0;
			break;
		}
		err = read_chunk(input, error);
	}
	return unpacker_close(unpacker, err);
}

int unpack_stream(struct records *records, bool is_pipe, bool raw, struct dstrace_error *error)
{
	char start[sizeof(struct frame_label)];
	struct packed_input *input;
	int err;

	if (!is_pipe && pread(records->fd, start, sizeof(start), 0) == sizeof(start) &&
	    !is_zstd(&(ZSTD_inBuffer){ start, sizeof(start), 0 }))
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
