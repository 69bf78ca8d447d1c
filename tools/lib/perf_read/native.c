// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The index of a closed file lists the few records that tell of threads and mappings, so opening
 * does not touch the trace. A file without an index is scanned.
 */
#include "perf_read/native.h"
#include "base/error.h"
#include "perf_read/code_notes.h"
#include "perf_read/file_notes.h"
#include "perf_read/sideband.h"

#define END_NOTE_SIZE \
	(sizeof(struct perf_event_header) + sizeof(struct note) + sizeof(struct note_end))

typedef ARRAY(uint64_t) offsets_t;

static bool is_step(const struct note *note)
{
	return note->kind == NOTE_DATA || note->kind == NOTE_GAP || note->kind == NOTE_SWITCH;
}

int native_find_chunk(struct dstrace_trace *trace, struct record *record, struct step *step,
		      uint32_t preamble, uint64_t size, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	int err = records_read(records, record->next, record, error);
	bool cut_inside;

	if (err)
		return err;
	cut_inside = records->cut && record->next == records->end && record->data_size < size;
	if (record->type != RECORD_AUXTRACE || record->left != sizeof(struct auxtrace_record) ||
	    (record->data_size != size && !cut_inside))
		return records_damaged(records, step->place, error);
	size = record->data_size > preamble ? record->data_size - preamble : 0;
	step->type = DSTRACE_ITEM_BRANCHES;
	step->data_offset = record->data_offset + preamble;
	step->data_size = step->value < size ? step->value : size;
	return 0;
}

/* Leaves @record as the last one of the step. */
static int take_step(struct dstrace_trace *trace, struct record *record, const struct note *note,
		     struct step *step, struct dstrace_error *error)
{
	struct note_step body;

	if (!record_take(record, &body, sizeof(body)) || body.previous >= record->offset)
		return records_damaged(&trace->records, record->offset, error);
	*step = (struct step){
		.type = note->kind == NOTE_GAP ? DSTRACE_ITEM_GAP : DSTRACE_ITEM_SWITCH,
		.pid = note->pid,
		.tid = note->tid,
		.cpu = note->cpu,
		.time = note->time,
		.position = record->offset,
		.place = record->offset,
		.previous = body.previous,
		.stream = stream_key(note->tid, note->cpu),
		.reason = body.reason,
		.value = body.value,
	};
	if (note->kind != NOTE_DATA)
		return 0;
	return trace->backend->read->find_data(trace, record, step, body.preamble, error);
}

/* A sample or a chunk is a note, or belongs to one: anything else would be a silent loss. */
static bool needs_note(const struct record *record)
{
	return record->type == PERF_RECORD_SAMPLE || record->type == RECORD_AUXTRACE;
}

static int read_step(struct dstrace_trace *trace, uint64_t *place, struct step *step,
		     struct dstrace_error *error)
{
	struct records *records = &trace->records;

	while (*place < records->end) {
		struct record record;
		struct note note;
		int err = records_read(records, *place, &record, error);

		if (err)
			return err;
		if (needs_note(&record)) {
			if (!record_take_note(&record, &note))
				return records_damaged(records, *place, error);
			if (is_step(&note)) {
				err = take_step(trace, &record, &note, step, error);
				if (err)
					return err;
				*place = record.next;
				return 1;
			}
		}
		*place = record.next;
	}
	return 0;
}

/* Unknown kinds are passed over. */
static int load_note(struct dstrace_trace *trace, struct record *record, const struct note *note,
		     struct dstrace_error *error)
{
	struct recorded_task *task;
	uint64_t number;

	if (note->kind != NOTE_TAIL && note->kind != NOTE_OVERWRITTEN)
		return code_notes_load(trace, record, note, error)
			       ?: file_notes_load(trace, record, note, error);
	if (!record_take(record, &number, sizeof(number)))
		return records_damaged(&trace->records, record->offset, error);
	task = machine_task(&trace->machine, note->pid, note->tid);
	if (!task)
		return dstrace_no_memory(error);
	if (note->kind == NOTE_OVERWRITTEN) {
		task->thread.overwritten += number;
		return 0;
	}
	return array_add(&task->tails, number) ? 0 : dstrace_no_memory(error);
}

static int read_note(struct records *records, uint64_t offset, enum note_kind kind,
		     struct record *record, struct dstrace_error *error)
{
	struct note note;
	int err = records_read(records, offset, record, error);

	if (!err && (!record_take_note(record, &note) || note.kind != kind))
		return records_damaged(records, offset, error);
	return err;
}

/* Lists the indexed records, last first. */
static int read_index(struct records *records, offsets_t *offsets, struct dstrace_error *error)
{
	uint64_t limit = records->end - END_NOTE_SIZE, at, previous;
	struct record record;
	struct note_end end;
	int err = read_note(records, limit, NOTE_END, &record, error);

	if (err)
		return err;
	if (!record_take(&record, &end, sizeof(end)) || end.offset != limit || !end.last_index)
		return records_damaged(records, limit, error);
	for (at = end.last_index; at; at = previous) {
		err = read_note(records, at, NOTE_INDEX, &record, error);
		if (err)
			return err;
		if (!record_take(&record, &previous, sizeof(previous)) || previous >= at)
			return records_damaged(records, at, error);
		for (size_t i = record.left / sizeof(uint64_t); i--;) {
			uint64_t offset;

			memcpy(&offset, record.body + i * sizeof(offset), sizeof(offset));
			if (offset >= limit)
				return records_damaged(records, at, error);
			if (!array_add(offsets, offset))
				return dstrace_no_memory(error);
			limit = offset;
		}
	}
	return 0;
}

static int load_indexed_record(struct dstrace_trace *trace, uint64_t offset,
			       struct dstrace_error *error)
{
	struct record record;
	struct note note;
	int err = records_read(&trace->records, offset, &record, error);

	if (err)
		return err;
	if (!needs_note(&record))
		return sideband_load(trace, &record, error);
	if (!record_take_note(&record, &note))
		return records_damaged(&trace->records, offset, error);
	return load_note(trace, &record, &note, error);
}

static int load_indexed(struct dstrace_trace *trace, struct dstrace_error *error)
{
	offsets_t offsets = { 0 };
	int err = read_index(&trace->records, &offsets, error);

	for (size_t i = offsets.count; i > 0 && !err; i--)
		err = load_indexed_record(trace, offsets.at[i - 1], error);
	free(offsets.at);
	return err;
}

static int scan_step(struct dstrace_trace *trace, struct record *record, const struct note *note,
		     struct dstrace_error *error)
{
	struct step step = { 0 };
	struct recorded_task *task;
	int err = take_step(trace, record, note, &step, error);

	if (err)
		return err;
	task = machine_task(&trace->machine, step.pid, step.tid);
	if (task && step.previous && task->tails.count)
		task->tails.count--;
	return task && array_add(&task->tails, step.place) ? 0 : dstrace_no_memory(error);
}

/* Returns 1 at the note that ends a recording. */
static int scan_record(struct dstrace_trace *trace, struct record *record,
		       struct dstrace_error *error)
{
	struct note note;

	if (!needs_note(record))
		return sideband_load(trace, record, error);
	if (!record_take_note(record, &note))
		return records_damaged(&trace->records, record->offset, error);
	if (is_step(&note))
		return scan_step(trace, record, &note, error);
	if (note.kind == NOTE_END)
		return 1;
	/* The steps themselves have told where each chain ends. */
	return note.kind == NOTE_TAIL ? 0 : load_note(trace, record, &note, error);
}

static int scan(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;

	for (uint64_t at = trace->first_place; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (!err)
			err = scan_record(trace, &record, error);
		if (err) {
			records->end = at;
			return err < 0 ? err : 0;
		}
	}
	return 0;
}

int native_read_setup(struct dstrace_trace *trace, enum note_kind kind, void *setup, size_t size,
		      struct dstrace_error *error)
{
	struct record record;
	int err = read_note(&trace->records, trace->first_place, kind, &record, error);

	if (!err && !record_take(&record, setup, size))
		err = records_damaged(&trace->records, record.offset, error);
	if (err)
		trace->records.end = trace->first_place;
	return err;
}

int native_load(struct dstrace_trace *trace, struct record *begin, struct dstrace_error *error)
{
	struct note_begin body;
	int err, scan_err;

	trace->read_step = read_step;
	trace->first_place = begin->next;
	if (record_take(begin, &body, sizeof(body))) {
		trace->info.flags = body.flags;
		trace_set_cpu(trace, body.cpu_family, body.cpu_model, body.cpu_stepping);
	}
	err = trace->backend->read->load_setup(trace, error);
	if (err)
		return err;
	if (!trace->records.cut) {
		err = load_indexed(trace, error);
		if (err != -EBADMSG && err != -ENOMEM)
			return err;
		machine_clear(&trace->machine);
	}
	/*
	 * A limit is reached, or memory is out. A scan finds the steps that come before that point.
	 */
	if (err == -ENOMEM) {
		error->code = 0;
		err = 0;
	}
	scan_err = scan(trace, error);
	return scan_err ? scan_err : err;
}
