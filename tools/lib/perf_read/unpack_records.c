// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * perf record -z. Its compressed records are pieces of one zstd stream, which holds the kernel's
 * records, cut anywhere. All else in the file keeps its offset, and the plain records go last.
 */
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "perf_read/unpack.h"

/* It stops at the end of the file, and leaves that for the reader to find. */
static int copy_range(struct spool *spool, uint64_t start, uint64_t end)
{
	int err = 0;

	end = MIN(end, spool->records->file_size);
	for (uint64_t at = start; !err && at < end; at += RECORDS_VIEW_MAX) {
		size_t size = MIN(end - at, RECORDS_VIEW_MAX);
		const char *bytes;

		err = records_view(spool->records, at, size, &bytes, spool->error);
		err = err ?: spool_write(spool, bytes, size);
	}
	return err;
}

static int write_whole_records(struct spool *spool, uint64_t offset)
{
	struct perf_event_header header;
	bool sound = true;
	size_t whole = 0;
	int err;

	while (spool->buffered - whole >= sizeof(header)) {
		memcpy(&header, spool->buffer + whole, sizeof(header));
		sound = header.size >= sizeof(header) && !record_is_compressed(header.type);
		if (!sound || header.size > spool->buffered - whole)
			break;
		whole += header.size;
	}
	err = spool_write(spool, spool->buffer, whole);
	spool->buffered -= whole;
	memmove(spool->buffer, spool->buffer + whole, spool->buffered);
	return err || sound ? err : records_damaged(spool->records, offset, spool->error);
}

static int expand_record(struct spool *spool, struct record *record)
{
	uint64_t size = record->left;
	ZSTD_inBuffer in;
	bool full = false;
	int err = 0;

	if (record->type == RECORD_COMPRESSED_PADDED &&
	    (!record_take(record, &size, sizeof(size)) || size > record->left))
		return records_damaged(spool->records, record->offset, spool->error);
	in = (ZSTD_inBuffer){ record->body, size, 0 };
	while (!err && (in.pos < in.size || full)) {
		ZSTD_outBuffer out = { spool->buffer, sizeof(spool->buffer), spool->buffered };

		if (ZSTD_isError(ZSTD_decompressStream(spool->zstd, &out, &in)))
			return records_damaged(spool->records, record->offset, spool->error);
		full = out.pos == out.size;
		spool->buffered = out.pos;
		err = write_whole_records(spool, record->offset);
	}
	return err;
}

static int expand_records(struct spool *spool, uint64_t start)
{
	struct records *records = spool->records;
	struct record record;

	for (uint64_t at = start; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, spool->error);

		if (!err)
			err = record_is_compressed(record.type)
				      ? expand_record(spool, &record)
				      : copy_range(spool, at, record.next);
		if (err)
			return err;
	}
	if (records->cut)
		return records_cut(records, spool->error);
	return spool->buffered ? records_damaged(records, records->end, spool->error) : 0;
}

/* It has to follow the records. It ends early at a section that the file has lost. */
static int copy_feature_list(struct spool *spool, const struct file_header *header)
{
	struct records *records = spool->records;
	struct file_section section;
	uint64_t at = records->end;
	int err = 0;

	for (size_t bit = 0; !err && bit < FEATURE_BITS; bit++) {
		if (!has_feature(header, bit))
			continue;
		err = records_copy(records, at, &section, sizeof(section), spool->error);
		if (!err && !records_hold(records, &section))
			err = records_cut(records, spool->error);
		err = err ?: spool_write(spool, &section, sizeof(section));
		at += sizeof(section);
	}
	return err;
}

static int expand_file(struct spool *spool, struct file_header header)
{
	const struct records *records = spool->records;
	uint64_t start = header.data.offset, size;
	int err = copy_range(spool, 0, start), result;

	spool->size = records->end;
	err = err ?: copy_range(spool, records->end, records->file_size);
	if (err)
		return err;
	header.data.offset = spool->size;
	result = expand_records(spool, start);
	header.data.size = spool->size - header.data.offset;
	result = result ?: copy_feature_list(spool, &header);

	size = header.data.size ? spool->size : 0;
	spool->size = 0;
	err = spool_write(spool, &header, sizeof(header));
	spool->size = size;
	return err ?: result;
}

int spool_compressed_records(struct records *records, const struct file_header *header,
			     struct dstrace_error *error)
{
	struct spool *spool;
	int err = spool_open(records, &spool, error);

	if (err)
		return err;
	if (header)
		return spool_close(spool, expand_file(spool, *header));
	err = copy_range(spool, 0, PIPE_HEADER_SIZE) ?: expand_records(spool, PIPE_HEADER_SIZE);
	return spool_close(spool, err);
}
