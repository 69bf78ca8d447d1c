/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Access to the records of a file. Only a small window of it is mapped at a
 * time, so a pointer into the file lasts until the next call. In a file that we
 * compressed, offsets and sizes are those of its content.
 */
#ifndef DSTRACE_PERF_FILE_RECORDS_H
#define DSTRACE_PERF_FILE_RECORDS_H

#include <dstrace/base.h>

#include "perf_file/format.h"

#define RECORDS_VIEW_MAX (2 << 20)

struct records {
	int fd;
	const char *name;
	uint64_t file_size;
	uint64_t end;  /* of the records */
	bool cut;      /* they would have gone on past @end */
	bool sealed;   /* they have checksums */
	bool skimming; /* only the links between steps are wanted, so data is not checked */

	struct frames *frames; /* or NULL, unless we compressed it */
	struct damage *damage; /* what a reader has found out about that; or NULL */

	const char *window;
	uint64_t window_offset;
	size_t window_size;
};

struct record {
	uint64_t offset;
	uint64_t next;
	uint32_t type;
	uint16_t misc;
	const char *body; /* what has not been taken yet; may be unaligned */
	size_t left;

	/* The trace data of RECORD_AUXTRACE, or as much as a cut file has. */
	uint64_t data_offset;
	uint64_t data_size;
};

static inline bool records_hold(const struct records *records, const struct file_section *section)
{
	return section->offset <= records->file_size &&
	       section->size <= records->file_size - section->offset;
}

/* Points @bytes at up to RECORDS_VIEW_MAX bytes of the file. */
int records_view(struct records *records, uint64_t offset, size_t size, const char **bytes,
		 struct dstrace_error *error);

int records_copy(struct records *records, uint64_t offset, void *to, size_t size,
		 struct dstrace_error *error);

int records_read(struct records *records, uint64_t offset, struct record *record,
		 struct dstrace_error *error);

/* The same, but if the file is sealed the record must be too. */
int records_read_sealed(struct records *records, uint64_t offset, struct record *record,
			struct dstrace_error *error);

/* The offset of the first sealed record from @from on, or @to if none begins before that. */
uint64_t records_find_sealed(struct records *records, uint64_t from, uint64_t to);

/* From now on reads the content of the file, if we compressed it. */
int records_open_frames(struct records *records, struct dstrace_error *error);

/* The size of the recording in the file itself. */
uint64_t records_stored_size(const struct records *records);

/* Frees all but the descriptor. */
void records_unmap(struct records *records);

/* Each fills @error, and returns -EBADMSG. */
int records_damaged(const struct records *records, uint64_t offset, struct dstrace_error *error);
int records_cut(const struct records *records, struct dstrace_error *error);

/* Copies the next @size bytes of the body. False if it has fewer. */
bool record_take(struct record *record, void *to, size_t size);

/* Passes over @count items of @each bytes. False if the body has fewer. */
bool record_skip(struct record *record, uint64_t count, size_t each);

/* The string that comes next in the body, or NULL if it has no end. */
const char *record_string(const struct record *record);

/* True, with @note taken, if the record is a note. */
bool record_take_note(struct record *record, struct note *note);

#endif
