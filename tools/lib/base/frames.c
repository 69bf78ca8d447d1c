// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/frames.h"

#define CACHED_FRAMES 4
#define SEARCH_BYTES  4096

/* In perf's format for pipes, the frames are inside records and come after some plain ones. */
#define PIPE_START "PERFILE2\x10\0\0\0\0\0\0"

struct cached_frame {
	struct frame_label label; /* with no magic unless it is in the file */
	char *bytes;
};

struct frames {
	int fd;
	uint64_t file_size;
	struct frame_label first;
	bool met_damage;
	ZSTD_DCtx *zstd;
	struct cached_frame cache[CACHED_FRAMES];
	size_t oldest;
	char *joined; /* a view that no one frame holds */
	size_t joined_size;
	char packed[FRAME_STORED_MAX];
};

static uint64_t frame_start(const struct frame_label *label)
{
	return label->place + offsetof(struct frame_label, place) + label->length;
}

static uint64_t frame_end(const struct frame_label *label)
{
	return frame_start(label) + label->packed_size;
}

static bool holds(const struct frame_label *label, uint64_t offset)
{
	return offset >= label->offset && offset - label->offset < label->size;
}

static bool is_label(const struct frame_label *label, uint64_t place)
{
	return label->magic == FRAME_MAGIC && label->place == place &&
	       label->check == frame_label_check(label) && label->size <= FRAME_CONTENT_MAX &&
	       label->packed_size <= FRAME_STORED_MAX && label->plain <= FRAMES_PLAIN_MAX &&
	       label->offset / FRAME_CONTENT_MAX <= place / sizeof(*label);
}

bool frames_begin(const void *bytes, size_t size)
{
	struct frame_label label;

	return size >= sizeof(label) && is_label(memcpy(&label, bytes, sizeof(label)), 0);
}

/* Finds the first label of a whole frame that is at @from or later, and before @to. */
static bool next_label(int fd, uint64_t file_size, uint64_t from, uint64_t to,
		       struct frame_label *label)
{
	char bytes[SEARCH_BYTES + sizeof(*label)];

	for (from = roundup(from, 8); from < to; from += SEARCH_BYTES) {
		ssize_t size = TEMP_FAILURE_RETRY(pread(fd, bytes, sizeof(bytes), from));

		for (ssize_t i = 0; i + (ssize_t)sizeof(*label) <= size && from + i < to; i += 8) {
			if (!memcmp(bytes + i, &(uint32_t){ FRAME_MAGIC }, sizeof(uint32_t)) &&
			    is_label(memcpy(label, bytes + i, sizeof(*label)), from + i) &&
			    frame_end(label) <= file_size)
				return true;
		}
	}
	return false;
}

/* Each probe gives up after @reach bytes with no label. */
static struct frame_label bisect(const struct frames *frames, uint64_t offset, uint64_t reach)
{
	struct frame_label low = frames->first, label;
	uint64_t high = frames->file_size;

	for (size_t i = 0; i < CACHED_FRAMES; i++) {
		const struct frame_label *known = &frames->cache[i].label;

		if (known->magic && known->offset > offset)
			high = MIN(high, known->place);
		else if (known->magic && known->place > low.place)
			low = *known;
	}
	/* Most reading goes forward, so the next frame is tried first. */
	for (uint64_t probe = frame_end(&low); !holds(&low, offset) && frame_end(&low) < high;
	     probe = frame_end(&low) + (high - frame_end(&low)) / 2) {
		if (next_label(frames->fd, frames->file_size, probe, MIN(high, probe + reach),
			       &label) &&
		    label.offset <= offset)
			low = label;
		else
			high = probe;
	}
	return low;
}

/* Finds the last frame that begins at @offset or before, or else the first. */
static struct frame_label find_frame(const struct frames *frames, uint64_t offset)
{
	/* A long stretch with no label is what an archive has added, unless it is damage. */
	struct frame_label label = bisect(frames, offset, 2 * FRAME_STORED_MAX);

	return holds(&label, offset) ? label : bisect(frames, offset, frames->file_size);
}

static bool unpack(struct frames *frames, const struct frame_label *label, char *to)
{
	return TEMP_FAILURE_RETRY(pread(frames->fd, frames->packed, label->packed_size,
					frame_start(label))) == (ssize_t)label->packed_size &&
	       ZSTD_decompressDCtx(frames->zstd, to, label->size, frames->packed,
				   label->packed_size) == label->size;
}

/* Where a frame has lost its label, this makes one up for the content from @offset on. */
static struct frame_label label_hole(const struct frames *frames, const struct frame_label *before,
				     uint64_t offset)
{
	struct frame_label hole = { .offset = offset, .size = FRAME_CONTENT_MAX };
	struct frame_label next = frames->first;

	if ((next.offset > offset || next_label(frames->fd, frames->file_size, frame_end(before),
						frames->file_size, &next)) &&
	    next.offset > offset)
		hole.size = MIN(hole.size, next.offset - offset);
	return hole;
}

static void fill(struct frames *frames, struct cached_frame *frame, uint64_t offset)
{
	uint32_t plain = frames->first.plain;
	bool sound;

	if (offset < plain) {
		frame->label = (struct frame_label){ .size = plain };
		sound = pread(frames->fd, frame->bytes, plain, 0) == (ssize_t)plain;
	} else {
		struct frame_label found = find_frame(frames, offset);

		sound = holds(&found, offset) && unpack(frames, &found, frame->bytes);
		if (holds(&found, offset))
			frame->label = found;
		else
			frame->label = label_hole(frames, &found, offset);
	}
	if (!sound) {
		memset(frame->bytes, 0, frame->label.size);
		frames->met_damage = true;
	}
}

static const struct cached_frame *get_frame(struct frames *frames, uint64_t offset)
{
	struct cached_frame *frame;

	for (size_t i = 0; i < CACHED_FRAMES; i++) {
		if (holds(&frames->cache[i].label, offset))
			return &frames->cache[i];
	}
	frame = &frames->cache[frames->oldest++ % CACHED_FRAMES];
	frame->bytes = frame->bytes ?: malloc(FRAME_CONTENT_MAX);
	if (!frame->bytes)
		return NULL;
	fill(frames, frame, offset);
	return frame;
}

static bool copy(struct frames *frames, uint64_t offset, char *to, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		const struct cached_frame *frame = get_frame(frames, offset + done);
		size_t inside;

		if (!frame)
			return false;
		inside = offset + done - frame->label.offset;
		part = MIN(size - done, frame->label.size - inside);
		memcpy(to + done, frame->bytes + inside, part);
	}
	return true;
}

const char *frames_view(struct frames *frames, uint64_t offset, size_t size)
{
	const struct cached_frame *frame = get_frame(frames, offset);

	if (!frame)
		return NULL;
	if (!size || holds(&frame->label, offset + size - 1))
		return frame->bytes + (offset - frame->label.offset);
	if (size > frames->joined_size) {
		free(frames->joined);
		frames->joined = malloc(size);
		frames->joined_size = frames->joined ? size : 0;
	}
	return frames->joined && copy(frames, offset, frames->joined, size) ? frames->joined : NULL;
}

bool frames_open(int fd, uint64_t size, struct frames **frames)
{
	char start[sizeof(PIPE_START)] = "";
	struct frame_label first;
	bool piped;

	*frames = NULL;
	if (pread(fd, start, sizeof(start), 0) < 0)
		return true;
	piped = !memcmp(start, PIPE_START, sizeof(start));
	if (!next_label(fd, size, 0, piped ? FRAMES_PLAIN_MAX : 1, &first))
		return true;
	*frames = calloc(1, sizeof(**frames));
	if (!*frames)
		return false;
	(*frames)->fd = fd;
	(*frames)->file_size = size;
	(*frames)->first = first;
	(*frames)->zstd = ZSTD_createDCtx();
	if ((*frames)->zstd)
		return true;
	free(*frames);
	*frames = NULL;
	return false;
}

void frames_close(struct frames *frames)
{
	if (!frames)
		return;
	for (size_t i = 0; i < CACHED_FRAMES; i++)
		free(frames->cache[i].bytes);
	free(frames->joined);
	ZSTD_freeDCtx(frames->zstd);
	free(frames);
}

uint64_t frames_content_size(struct frames *frames)
{
	struct frame_label last = find_frame(frames, UINT64_MAX);

	return last.offset + last.size;
}

uint64_t frames_file_size(const struct frames *frames)
{
	return frames->file_size;
}

bool frames_met_damage(const struct frames *frames)
{
	return frames->met_damage;
}

ssize_t frames_pread(int fd, void *to, size_t size, uint64_t offset)
{
	struct frames *frames;
	struct stat status;
	bool copied;

	if (fstat(fd, &status) || !frames_open(fd, status.st_size, &frames))
		return -1;
	if (!frames)
		return pread(fd, to, size, offset);
	copied = copy(frames, offset, to, size) && !frames->met_damage;
	frames_close(frames);
	return copied ? (ssize_t)size : -1;
}
