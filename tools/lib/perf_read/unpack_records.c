// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The compressed records are pieces of one zstd stream, which holds the kernel's records, cut
 * anywhere. All else in the file keeps its offset, and the unpacked records go last. Those of each
 * data.N follow, each with a stream of its own. The reader sorts them by time, as in any file.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "perf_read/unpack.h"
#include "perf_read/unpack_records.h"
#include "store/part.h"

/* It stops at the end of the file, and leaves that for the reader to find. */
static int copy_range(struct unpacker *unpacker, uint64_t start, uint64_t end)
{
	int err = 0;

	end = MIN(end, unpacker->records->file_size);
	for (uint64_t at = start; !err && at < end; at += RECORDS_VIEW_MAX) {
		size_t size = MIN(end - at, RECORDS_VIEW_MAX);
		const char *bytes;

		err = records_view(unpacker->records, at, size, &bytes, unpacker->error);
		err = err ?: unpacker_write(unpacker, bytes, size);
	}
	return err;
}

static int write_whole_records(struct unpacker *unpacker, uint64_t offset)
{
	struct perf_event_header header;
	bool sound = true;
	size_t whole = 0;
	int err;

	while (unpacker->buffered - whole >= sizeof(header)) {
		memcpy(&header, unpacker->buffer + whole, sizeof(header));
		sound = header.size >= sizeof(header) && !record_is_compressed(header.type);
		if (!sound || header.size > unpacker->buffered - whole)
			break;
		whole += header.size;
	}
	err = unpacker_write(unpacker, unpacker->buffer, whole);
	unpacker->buffered -= whole;
	memmove(unpacker->buffer, unpacker->buffer + whole, unpacker->buffered);
	return err || sound ? err : records_damaged(unpacker->records, offset, unpacker->error);
}

static int expand_record(struct unpacker *unpacker, struct record *record)
{
	uint64_t size = record->left;
	ZSTD_inBuffer in;
	bool full = false;
	int err = 0;

	if (record->type == RECORD_COMPRESSED_PADDED &&
	    (!record_take(record, &size, sizeof(size)) || size > record->left))
		return records_damaged(unpacker->records, record->offset, unpacker->error);
	in = (ZSTD_inBuffer){ record->body, size, 0 };
	while (!err && (in.pos < in.size || full)) {
		ZSTD_outBuffer out = { unpacker->buffer, sizeof(unpacker->buffer),
				       unpacker->buffered };

		if (ZSTD_isError(ZSTD_decompressStream(unpacker->zstd, &out, &in)))
			return records_damaged(unpacker->records, record->offset, unpacker->error);
		full = out.pos == out.size;
		unpacker->buffered = out.pos;
		err = write_whole_records(unpacker, record->offset);
	}
	return err;
}

static int check_end(const struct unpacker *unpacker)
{
	const struct records *records = unpacker->records;

	if (records->cut)
		return records_cut(records, unpacker->error);
	return unpacker->buffered ? records_damaged(records, records->end, unpacker->error) : 0;
}

static int expand_records(struct unpacker *unpacker, uint64_t start)
{
	struct records *records = unpacker->records;
	struct record record;

	/* The plain records from @start on are still to be copied. */
	for (uint64_t at = start; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, unpacker->error);

		if (err)
			return copy_range(unpacker, start, at) ?: err;
		if (!record_is_compressed(record.type))
			continue;
		/* Copying moves the window, so the record is read again. */
		err = copy_range(unpacker, start, at)
			      ?: records_read(records, at, &record, unpacker->error);
		err = err ?: expand_record(unpacker, &record);
		if (err)
			return err;
		start = record.next;
	}
	return copy_range(unpacker, start, records->end) ?: check_end(unpacker);
}

static int expand_data_file(struct unpacker *unpacker, int folder, unsigned int number)
{
	struct records *head = unpacker->records;
	char name[PATH_MAX], file[32];
	struct records records;
	struct part part;
	int err;

	(void)snprintf(file, sizeof(file), "data.%u", number);
	(void)snprintf(name, sizeof(name), "%s of %s", file, head->name);
	err = part_open_in(&part, folder, file);
	if (err)
		return dstrace_fail(
			unpacker->error, -EBADMSG,
			"cannot read %s: %s. Its samples are missing; copy the whole folder.", name,
			part_strerror(err));
	records = (struct records){ part.fd, name, part.size, .end = part.size };
	ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
	unpacker->buffered = 0;
	unpacker->records = &records;
	err = expand_records(unpacker, 0);
	unpacker->records = head;
	records_unmap(&records);
	part_close(&part);
	return err;
}

/* Damage to one file costs nothing of the others. @result is that so far, and the first is told. */
static int expand_data_files(struct unpacker *unpacker, const struct data_files *files, int result)
{
	for (unsigned int i = 0; i < files->count && (!result || result == -EBADMSG); i++) {
		struct dstrace_error first = *unpacker->error;
		int err = expand_data_file(unpacker, files->folder, i);

		if (result && err == result)
			*unpacker->error = first;
		result = err ?: result;
	}
	return result;
}

/* It has to follow the records. It ends early at a section that the file has lost. */
static int copy_feature_list(struct unpacker *unpacker, const struct file_header *header)
{
	struct records *records = unpacker->records;
	struct file_section section;
	uint64_t at = records->end;
	int err = 0;

	for (size_t bit = 0; !err && bit < FEATURE_BITS; bit++) {
		if (!has_feature(header, bit))
			continue;
		err = records_copy(records, at, &section, sizeof(section), unpacker->error);
		if (!err && !records_hold(records, &section))
			err = records_cut(records, unpacker->error);
		err = err ?: unpacker_write(unpacker, &section, sizeof(section));
		at += sizeof(section);
	}
	return err;
}

static int expand_file(struct unpacker *unpacker, struct file_header header,
		       const struct data_files *files)
{
	const struct records *records = unpacker->records;
	uint64_t start = header.data.offset, size;
	int err = copy_range(unpacker, 0, start), result;

	unpacker->size = records->end;
	err = err ?: copy_range(unpacker, records->end, records->file_size);
	if (err)
		return err;
	header.data.offset = unpacker->size;
	err = expand_records(unpacker, start);
	result = expand_data_files(unpacker, files, err);
	header.data.size = unpacker->size - header.data.offset;
	if (!err && (!result || result == -EBADMSG))
		result = copy_feature_list(unpacker, &header) ?: result;

	size = header.data.size ? unpacker->size : 0;
	unpacker->size = 0;
	err = unpacker_write(unpacker, &header, sizeof(header));
	unpacker->size = size;
	return err ?: result;
}

int unpack_records(struct records *records, const struct file_header *header,
		   const struct data_files *files, struct dstrace_error *error)
{
	struct unpacker *unpacker;
	int err = unpacker_open(records, &unpacker, error);

	if (err)
		return err;
	if (header)
		return unpacker_close(unpacker, expand_file(unpacker, *header, files));
	err = copy_range(unpacker, 0, PIPE_HEADER_SIZE)
		      ?: expand_records(unpacker, PIPE_HEADER_SIZE);
	return unpacker_close(unpacker, err);
}
