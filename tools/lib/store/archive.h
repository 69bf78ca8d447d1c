/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * An archive is a recording with files after its end, where perf and older readers do not look:
 *
 *	the recording | members, each at a multiple of 4,096 | a table of them | a footer
 */
#ifndef DSTRACE_STORE_ARCHIVE_H
#define DSTRACE_STORE_ARCHIVE_H

#include "base/array.h"
#include "store/file_id.h"

#define ARCHIVE_MAGIC	  "dstrace archive1"
#define ARCHIVE_ALIGNMENT 4096

/* The key of the JIT maps. Each member is named by its process id. */
#define ARCHIVE_JIT "jit"

struct archive_member {
	char name[96]; /* "KEY/MEMBER", as in the cache */
	uint64_t offset;
	uint64_t size;
	struct digest digest;
};

struct archive_footer {
	uint64_t recording_size;
	uint64_t members;
	char magic[16];
};

/* It starts as all zeros, and then has no members. */
struct archive {
	int fd;
	ARRAY(struct archive_member) members;
};

/*
 * If the @size bytes of @fd are an archive, reads its table, and cuts @size down to the recording.
 * Returns 0 or a negative errno.
 */
int archive_open(struct archive *archive, int fd, uint64_t *size);

/* -ENOENT if there is none, and -EBADMSG if it is damaged. */
int archive_open_member(const struct archive *archive, const char *key, const char *member,
			struct part *part);

void archive_close(struct archive *archive);

/* It starts as all zeros, but for @fd. The first failure sticks. */
struct archive_writer {
	int fd;
	int failure;
	uint64_t written;
	uint64_t recording_size;
	ARRAY(struct archive_member) members;
};

/* All of the recording comes before any member. */
void archive_put_recording(struct archive_writer *writer, const void *bytes, size_t size);

bool archive_has(const struct archive_writer *writer, const char *key, const char *member);
void archive_put(struct archive_writer *writer, const char *key, const char *member,
		 const struct part *part);

/* Writes the table, frees @writer's memory, and returns its failure. */
int archive_finish(struct archive_writer *writer);

#endif
