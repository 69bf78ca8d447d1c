// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/frames.h"
#include "perf_file/records.h"
#include "perf_file/seal.h"

int records_damaged(const struct records *records, uint64_t offset, struct dstrace_error *error)
{
	dstrace_describe(error, -EBADMSG,
			 "%s is damaged at offset %" PRIu64
			 ". Copy or record it again for a whole trace.",
			 records->name, offset);
	return -EBADMSG;
}

uint64_t records_stored_size(const struct records *records)
{
	return records->frames ? frames_file_size(records->frames) : records->file_size;
}

int records_cut(const struct records *records, struct dstrace_error *error)
{
	dstrace_describe(
		error, -EBADMSG,
		"%s is cut short at offset %" PRIu64
		": its recorder is still running, was killed or ran out of space, or the copy is incomplete.",
		records->name, records_stored_size(records));
	return -EBADMSG;
}

static void drop_window(struct records *records)
{
	if (records->window)
		munmap((void *)records->window, records->window_size);
	records->window = NULL;
}

void records_unmap(struct records *records)
{
	drop_window(records);
	frames_close(records->frames);
	free(records->damage);
	records->frames = NULL;
	records->damage = NULL;
}

int records_open_frames(struct records *records, struct dstrace_error *error)
{
	if (!frames_open(records->fd, records->file_size, &records->frames))
		return dstrace_no_memory(error);
	if (records->frames)
		records->file_size = frames_content_size(records->frames);
	return 0;
}

static int move_window(struct records *records, uint64_t offset, struct dstrace_error *error)
{
	uint64_t start = offset - offset % RECORDS_VIEW_MAX, size = records->file_size - start;
	void *window;

	if (size > 2 * RECORDS_VIEW_MAX)
		size = 2 * RECORDS_VIEW_MAX;
	drop_window(records);
	window = mmap(NULL, size, PROT_READ, MAP_PRIVATE, records->fd, start);
	if (window == MAP_FAILED)
		return dstrace_fail(error, -errno, "cannot map %s: %s", records->name,
				    strerror(errno));
	records->window = window;
	records->window_offset = start;
	records->window_size = size;
	return 0;
}

int records_view(struct records *records, uint64_t offset, size_t size, const char **bytes,
		 struct dstrace_error *error)
{
	if (offset >= records->file_size || size > records->file_size - offset)
		return records_cut(records, error);
	if (records->frames) {
		*bytes = frames_view(records->frames, offset, size);
		return *bytes ? 0 : dstrace_no_memory(error);
	}
	if (!records->window || offset < records->window_offset ||
	    offset + size > records->window_offset + records->window_size) {
		int err = move_window(records, offset, error);

		if (err)
			return err;
	}
	*bytes = records->window + (offset - records->window_offset);
	return 0;
}

int records_copy(struct records *records, uint64_t offset, void *to, size_t size,
		 struct dstrace_error *error)
{
	const char *bytes;
	int err = records_view(records, offset, size, &bytes, error);

	if (!err)
		memcpy(to, bytes, size);
	return err;
}

static int overruns(const struct records *records, uint64_t offset, struct dstrace_error *error)
{
	return records->cut ? records_cut(records, error) : records_damaged(records, offset, error);
}

static int find_trace_data(const struct records *records, struct record *record,
			   struct dstrace_error *error)
{
	if (record->left < sizeof(struct auxtrace_record))
		return records_damaged(records, record->offset, error);
	record->data_offset = record->next;
	memcpy(&record->data_size, record->body, sizeof(record->data_size));
	if (record->data_size > records->end - record->next) {
		if (!records->cut)
			return records_damaged(records, record->offset, error);
		record->data_size = records->end - record->next;
	}
	record->next += record->data_size;
	return 0;
}

static int skip_tracing_data(const struct records *records, struct record *record,
			     struct dstrace_error *error)
{
	uint32_t size;

	if (!record_take(record, &size, sizeof(size)))
		return records_damaged(records, record->offset, error);
	if (size > records->end - record->next)
		return overruns(records, record->offset, error);
	record->next += size;
	return 0;
}

int records_read(struct records *records, uint64_t offset, struct record *record,
		 struct dstrace_error *error)
{
	struct perf_event_header header;
	const char *bytes;
	int err;

	if (offset > records->end || sizeof(header) > records->end - offset)
		return overruns(records, offset, error);
	err = records_copy(records, offset, &header, sizeof(header), error);
	if (err)
		return err;
	if (header.size < sizeof(header) || !header.type || header.type >= RECORD_TYPE_LIMIT)
		return records_damaged(records, offset, error);
	if (header.size > records->end - offset)
		return overruns(records, offset, error);
	err = records_view(records, offset, header.size, &bytes, error);
	if (err)
		return err;
	*record = (struct record){
		.offset = offset,
		.next = offset + header.size,
		.type = header.type,
		.misc = header.misc,
		.body = bytes + sizeof(header),
		.left = header.size - sizeof(header),
	};
	if (header.type == RECORD_TRACING_DATA)
		return skip_tracing_data(records, record, error);
	return header.type == RECORD_AUXTRACE ? find_trace_data(records, record, error) : 0;
}

static bool is_sealed(const struct record *record)
{
	return record->type < RECORD_ATTR &&
	       seal_holds(record->offset, record->body - sizeof(struct perf_event_header));
}

int records_read_sealed(struct records *records, uint64_t offset, struct record *record,
			struct dstrace_error *error)
{
	int err = records_read(records, offset, record, error);

	if (!err && records->sealed && !is_sealed(record))
		return records_damaged(records, offset, error);
	return err;
}

uint64_t records_find_sealed(struct records *records, uint64_t from, uint64_t to)
{
	struct record record;

	for (uint64_t at = roundup(from, 8); at < to; at += 8) {
		if (!records_read(records, at, &record, NULL) && is_sealed(&record))
			return at;
	}
	return to;
}

bool record_take(struct record *record, void *to, size_t size)
{
	if (size > record->left)
		return false;
	memcpy(to, record->body, size);
	record->body += size;
	record->left -= size;
	return true;
}

bool record_skip(struct record *record, uint64_t count, size_t each)
{
	if (count > record->left / each)
		return false;
	record->body += count * each;
	record->left -= count * each;
	return true;
}

const char *record_string(const struct record *record)
{
	return memchr(record->body, '\0', record->left) ? record->body : NULL;
}

bool record_take_note(struct record *record, struct note *note)
{
	return record->type == PERF_RECORD_SAMPLE && record_take(record, note, sizeof(*note)) &&
	       note->event_id == NOTE_EVENT_ID &&
	       note->raw_size == sizeof(*note) - offsetof(struct note, version) + record->left;
}
