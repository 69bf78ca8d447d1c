/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Reading a compressed recording at any offset of its content.
 *
 * The content is cut into zstd frames that do not depend on each other. Before each comes a label,
 * which zstd passes over, and which says what the frame holds. So the file is its own index: a
 * reader finds a frame by bisection, also in a file that is unfinished, cut or damaged.
 */
#ifndef DSTRACE_BASE_FRAMES_H
#define DSTRACE_BASE_FRAMES_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/checksum.h"

#define FRAME_MAGIC 0x184d2a5d /* one of zstd's for a skippable frame */

#define FRAME_CONTENT_MAX (1 << 20)
#define FRAME_STORED_MAX  0xfff0 /* with its label, a frame fits in a record of perf's */
#define FRAMES_PLAIN_MAX  (96 << 10)

/* It is at a multiple of 8 in the file. Padding follows, and then the frame. */
struct frame_label {
	uint32_t magic;
	uint32_t length; /* from the next field to the frame */
	uint64_t place;	 /* of the label, in the file */
	uint64_t offset; /* in the content */
	uint32_t size;
	uint32_t packed_size;
	uint32_t plain; /* so many bytes begin both the file and the content */
	uint32_t check;
};

static inline uint32_t frame_label_check(const struct frame_label *label)
{
	return checksum(0, label, offsetof(struct frame_label, check));
}

/* Whether a file that begins with these bytes has a label there. */
bool frames_begin(const void *bytes, size_t size);

struct frames;

/*
 * Of the first @size bytes of @fd, which stays the caller's. Sets @frames to NULL if they have
 * none. False if there is no memory.
 */
bool frames_open(int fd, uint64_t size, struct frames **frames);
void frames_close(struct frames *frames);

/* The content ends with the last whole frame. */
uint64_t frames_content_size(struct frames *frames);
uint64_t frames_file_size(const struct frames *frames);

/* Whether a view has touched a frame that is damaged or missing. */
bool frames_met_damage(const struct frames *frames);

/*
 * Some of the content, until the next call. What a damaged frame held reads as zeros, for the
 * checksums of the content to find. NULL if there is no memory.
 */
const char *frames_view(struct frames *frames, uint64_t offset, size_t size);

/* pread() of the content of a recording, compressed or not. It keeps no state. */
ssize_t frames_pread(int fd, void *to, size_t size, uint64_t offset);

#endif
