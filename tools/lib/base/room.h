/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * How far a file may grow: not into the reserve of its disk or of a quota, and not past
 * RLIMIT_FSIZE or a size of the caller's. Others write to the disk too, so room is granted a
 * stretch at a time, and allocated at once where the file system can do that.
 */
#ifndef DSTRACE_BASE_ROOM_H
#define DSTRACE_BASE_ROOM_H

#include <dstrace/writer.h>

/* The disk, the user's quota and the group's. */
#define ROOM_SUPPLIES 3

struct room {
	int fd;
	uint64_t most;
	enum dstrace_limit most_from;
	uint64_t reserves[ROOM_SUPPLIES]; /* 0 for a supply that has no end */
	uint64_t granted;
	uint64_t allocated;

	/* What the last request that was not met in full ran into, and its size or reserve. */
	enum dstrace_limit limit;
	uint64_t limit_bytes;
};

struct size_text {
	char text[16];
};

/* Such as "3.2 MiB". */
struct size_text size_text(uint64_t bytes);

/* @fd is an empty file, or a device. @max_size may be 0, for none. */
void room_open(struct room *room, int fd, uint64_t max_size);

/* The file has @size bytes. Returns the size that it may grow to, which is @wanted if possible. */
uint64_t room_ask(struct room *room, uint64_t size, uint64_t wanted);

/* Gives back what was allocated beyond the file's final @size. */
void room_release(struct room *room, uint64_t size);

/* Names @room->limit, as a part of a sentence, and returns the negative errno that fits it. */
int room_explain(const struct room *room, char *text, size_t size);

/* $TMPDIR, or a folder that is seldom in memory. */
const char *room_temporary_folder(void);

#endif
