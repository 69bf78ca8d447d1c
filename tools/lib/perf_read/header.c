// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "base/error.h"
#include "base/frames.h"
#include "perf_read/features.h"
#include "perf_read/folder.h"
#include "perf_read/header.h"
#include "perf_read/other_traces.h"
#include "perf_read/unpack_records.h"

/* Where a recording of ours has further sealed records after its first. */
#define NEAR_BEGIN 4096

/* A pipe has no size, so only a last record that is incomplete shows a cut. */
static bool ends_whole(struct records *records)
{
	struct record record;

	for (uint64_t at = PIPE_HEADER_SIZE; at < records->end; at = record.next) {
		if (records_read(records, at, &record, NULL))
			return false;
	}
	return true;
}

/* One that we compressed has a note at its end, unless that frame is there but damaged. */
static bool is_finished(struct records *records)
{
	struct record record;
	struct note note;

	return (!records_read(records, records->end - END_NOTE_SIZE, &record, NULL) &&
		record_take_note(&record, &note) && note.kind == NOTE_END) ||
	       frames_met_damage(records->frames);
}

static int read_file_header(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct file_header *header = &trace->header;
	struct records *records = &trace->records;
	size_t size = MIN(records->file_size, sizeof(*header));
	int err = records_copy(records, 0, header, size, error);

	if (err)
		return err;
	if (!memcmp(header->magic, SWAPPED_FILE_MAGIC, sizeof(header->magic)))
		return other_trace_refuse_big_endian(records, error);
	if (memcmp(header->magic, FILE_MAGIC, MIN(size, sizeof(header->magic))) != 0)
		return dstrace_fail(
			error, -ENOEXEC,
			"%s is not a recording: it is no perf.data file from x86. Make one with 'dstrace record'.",
			records->name);
	if (header->size == PIPE_HEADER_SIZE && size >= PIPE_HEADER_SIZE) {
		*header = (struct file_header){ .data.offset = PIPE_HEADER_SIZE };
		records->end = records->file_size;
		records->cut = records->frames ? !is_finished(records) : !ends_whole(records);
		trace->piped = true;
		return 0;
	}
	if (size < sizeof(*header) || header->data.offset >= records->file_size)
		return records_cut(records, error);
	if (header->size < sizeof(*header))
		return records_damaged(records, offsetof(struct file_header, size), error);
	if (header->attr_size < PERF_ATTR_SIZE_VER0 || header->attr_size > records->file_size)
		return records_damaged(records, offsetof(struct file_header, attr_size), error);

	/* Until a recorder has added the features, there may be more records than it has said. */
	records->cut =
		!header->features[0] || !header->data.size || !records_hold(records, &header->data);
	records->end = records->cut ? records->file_size : header->data.offset + header->data.size;
	return 0;
}

static int no_branch_trace(const struct dstrace_trace *trace, struct dstrace_error *error)
{
	if (has_feature(&trace->header, FEATURE_DIR_FORMAT) && trace->folder < 0)
		return dstrace_fail(
			error, -ENODATA,
			"%s is only the head of a folder of 'perf record --threads', whose other files have the samples. Name the folder.",
			trace->records.name);
	return dstrace_fail(
		error, -ENODATA,
		"%s holds no branch trace and no samples. Make one with 'dstrace record'.",
		trace->records.name);
}

static bool is_compressed(struct dstrace_trace *trace)
{
	struct record feature;

	if (trace->records.frames)
		return false;
	return trace->piped ? features_find(trace, FEATURE_COMPRESSED, &feature)
			    : has_feature(&trace->header, FEATURE_COMPRESSED);
}

static bool has_data_files(const struct dstrace_trace *trace)
{
	return trace->folder >= 0 && has_feature(&trace->header, FEATURE_DIR_FORMAT);
}

static int unpack(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	struct data_files files = { trace->folder, 0 };
	int err;

	if (has_data_files(trace))
		files.count = folder_count_data_files(trace->folder, &trace->records,
						      trace->header.data.offset);
	err = unpack_records(&trace->records, trace->piped ? NULL : &trace->header, &files,
			     &problem);
	return trace_note_damage(trace, err, &problem, error) ?: read_file_header(trace, error);
}

/* The traces of other CPUs have shorter records. */
static int take_auxtrace_info(struct dstrace_trace *trace, struct record *record,
			      struct dstrace_error *error)
{
	struct auxtrace_info_record *info = &trace->auxtrace;

	trace->body = record->next;
	if (record_take(record, info, sizeof(*info))) {
		memcpy(&trace->auxtrace_pt, record->body,
		       MIN(record->left, sizeof(trace->auxtrace_pt)));
		return 0;
	}
	if (record_take(record, &info->kind, sizeof(info->kind)) && info->kind > AUXTRACE_BTS)
		return 0;
	return records_damaged(&trace->records, record->offset, error);
}

/* A branch trace is announced before any sample. */
static int find_body(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;

	for (uint64_t at = trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (record_is_compressed(record.type))
			return records_damaged(records, at, error);
		if (record.type == PERF_RECORD_SAMPLE) {
			trace->has_samples = true;
			trace->body = at;
			return 0;
		}
		if (record.type == RECORD_AUXTRACE_INFO)
			return take_auxtrace_info(trace, &record, error);
		/* Its kind stays unknown. */
		if (record.type == RECORD_AUXTRACE) {
			trace->body = at;
			return 0;
		}
	}
	return records->cut ? records_cut(records, error) : no_branch_trace(trace, error);
}

/* Without its first note, one of ours would pass for a file of perf's, and not be checked. */
static int read_begin_note(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	uint64_t near = MIN(trace->body + NEAR_BEGIN, records->end);
	struct note_begin begin;
	struct record record;
	struct note note;

	if (records_read(records, trace->body, &record, NULL) ||
	    !record_take_note(&record, &note) || note.kind != NOTE_BEGIN ||
	    !record_take(&record, &begin, sizeof(begin)))
		return records_find_sealed(records, trace->body, near) < near
			       ? records_damaged(records, trace->body, error)
			       : 0;
	trace->written_kind = begin.kind;
	records->sealed = note.version <= NOTE_VERSION_LATEST && (note.check || begin.check);
	if (begin.kind == DSTRACE_TRACE_BTS && trace->has_samples && trace->piped) {
		/* They are branches to us, and samples only to perf. */
		trace->has_samples = false;
		trace->auxtrace.kind = AUXTRACE_BTS;
		trace->auxtrace.pmu_type = PERF_TYPE_HARDWARE;
	}
	return records_read_sealed(records, trace->body, &record, error);
}

int header_load(struct dstrace_trace *trace, struct dstrace_error *error)
{
	int err = records_open_frames(&trace->records, error) ?: read_file_header(trace, error);

	if (!err && (is_compressed(trace) || has_data_files(trace)))
		err = unpack(trace, error);
	if (!err)
		err = find_body(trace, error);
	return err ?: read_begin_note(trace, error);
}

int header_turn_to_samples(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;

	if (trace->has_samples)
		return 0;
	/* In a branch trace of ours, what looks like a sample is a note. */
	for (uint64_t at = trace->body; !trace->written_kind && at < records->end;
	     at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (record.type == PERF_RECORD_SAMPLE) {
			trace->has_samples = true;
			trace->body = at;
			return 0;
		}
	}
	if (records->cut && !trace->written_kind)
		return records_cut(records, error);
	return dstrace_fail(error, -ENODATA,
			    "%s has a branch trace, with no samples beside it. Read that instead.",
			    records->name);
}

int header_pass_over_trace(struct dstrace_trace *trace, struct dstrace_error *error)
{
	if (trace->written_kind)
		return records_damaged(&trace->records, trace->header.data.offset, error);
	if (header_turn_to_samples(trace, NULL))
		return other_trace_refuse(&trace->records, trace->auxtrace.kind, error);
	trace->info.undecoded = other_trace_name(trace->auxtrace.kind);
	return 0;
}
