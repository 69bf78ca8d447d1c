// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The index of a closed file lists the few records that tell of threads and mappings, so opening
 * does not touch the trace. A file without an index is scanned.
 */
#include <sys/param.h>

#include "base/checksum.h"
#include "base/error.h"
#include "perf_read/code_notes.h"
#include "perf_read/damage.h"
#include "perf_read/file_notes.h"
#include "perf_read/native.h"
#include "perf_read/sideband.h"
#include "perf_read/steps.h"

typedef ARRAY(uint64_t) offsets_t;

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

int native_find_samples(struct dstrace_trace *trace, struct record *record, struct step *step,
			uint32_t preamble, uint32_t each, struct dstrace_error *error)
{
	const struct records *records = &trace->records;
	uint64_t start = MIN(record->next + preamble, records->end), left = records->end - start;

	if (step->value % each || (step->value > left && !records->cut))
		return records_damaged(records, step->place, error);
	step->reason = each;
	step->data_offset = start;
	step->data_size = step->value < left ? step->value : left - left % each;
	record->next = start + MIN(step->value, left);
	return 0;
}

/* Returns 1 if the record at @place is a step. */
static int pass_record(struct dstrace_trace *trace, uint64_t *place, struct step *step,
		       struct dstrace_error *error)
{
	struct record record;
	struct note note;
	int err = steps_read_record(&trace->records, *place, &record, &note, error);

	if (!err && note_is_step(&note))
		err = steps_take(trace, &record, &note, trace->records.skimming, step, error);
	if (err)
		return err;
	*place = record.next;
	return note_is_step(&note);
}

/* Returns 1 if there is a gap from @place on and before @end. */
static int pass_hole(const struct damage *damage, uint64_t *place, uint64_t end, struct step *step)
{
	const struct step *gap = damage_next_gap(damage, *place, end);

	*place = gap ? gap->place + 1 : end;
	if (gap)
		*step = *gap;
	return gap != NULL;
}

static int read_step(struct dstrace_trace *trace, uint64_t *place, struct step *step,
		     struct dstrace_error *error)
{
	struct records *records = &trace->records;

	while (*place < records->end) {
		const struct hole *hole = damage_hole_at(records->damage, *place);
		int found = hole ? pass_hole(records->damage, place, hole->end, step)
				 : pass_record(trace, place, step, NULL);

		if (found == -EBADMSG && records->sealed && !records->damage) {
			steps_tell_damage(trace, *place);
			found = damage_survey(trace, false, error);
		} else if (found < 0) {
			/* Again, for its message. */
			found = pass_record(trace, place, step, error);
		}
		if (found)
			return found;
	}
	*place = MAX(*place, records->file_size);
	return pass_hole(records->damage, place, UINT64_MAX, step);
}

/* Unknown kinds are passed over. */
static int load_note(struct dstrace_trace *trace, struct record *record, const struct note *note,
		     struct dstrace_error *error)
{
	struct recorded_task *task;
	uint64_t number;

	/* Only a log-full gap is indexed. */
	if (note->kind == NOTE_GAP)
		trace_lose_mappings(trace, record->offset);
	if (note->kind == NOTE_MOMENT)
		return moments_load(trace, record, note, error);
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
	int err = records_read_sealed(records, offset, record, error);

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
	int err = steps_read_record(&trace->records, offset, &record, &note, error);

	if (err)
		return err;
	return note.kind ? load_note(trace, &record, &note, error)
			 : sideband_load(trace, &record, error);
}

/* Leaves @index empty unless all of it could be read. */
static int load_indexed(struct dstrace_trace *trace, offsets_t *index, struct dstrace_error *error)
{
	int err = read_index(&trace->records, index, error);

	if (err)
		index->count = 0;
	for (size_t i = index->count; i > 0 && !err; i--)
		err = load_indexed_record(trace, index->at[i - 1], error);
	return err;
}

static int add_step(struct dstrace_trace *trace, const struct step *step,
		    struct dstrace_error *error)
{
	struct recorded_task *task = machine_task(&trace->machine, step->pid, step->tid);

	if (step->type == DSTRACE_ITEM_GAP && step->reason == DSTRACE_LOSS_LOG_FULL)
		trace_lose_mappings(trace, step->position);
	if (task && step->previous && task->tails.count)
		task->tails.count--;
	return task && array_add(&task->tails, step->place) ? 0 : dstrace_no_memory(error);
}

/* Returns 1 at the note that ends a recording. */
static int scan_record(struct dstrace_trace *trace, uint64_t *at, struct dstrace_error *error)
{
	struct record record;
	struct note note;
	struct step step;
	int err = steps_read_record(&trace->records, *at, &record, &note, error);

	if (err || note.kind == NOTE_END)
		return err ?: 1;
	if (!note.kind)
		err = sideband_load(trace, &record, error);
	else if (note_is_step(&note))
		err = steps_take(trace, &record, &note, true, &step, error)
			      ?: add_step(trace, &step, error);
	else if (note.kind != NOTE_TAIL) /* the steps have told where each chain ends */
		err = load_note(trace, &record, &note, error);
	if (!err)
		*at = record.next;
	return err;
}

/* With no index, any hole may have held one. Takes the entries that it passes out of @index. */
static bool held_indexed_record(const struct hole *hole, offsets_t *index, bool has_index)
{
	while (index->count && index->at[index->count - 1] < hole->start)
		index->count--;
	return !has_index || (index->count && index->at[index->count - 1] < hole->end);
}

/* A lost record may have changed any address space, so none is known from there on. */
static bool forget_mappings(struct dstrace_trace *trace, uint64_t position)
{
	struct machine *machine = &trace->machine;

	trace_lose_mappings(trace, position);
	for (size_t i = 0; i < machine->spaces_by_pid.room; i++) {
		const struct table_slot *slot = &machine->spaces_by_pid.slots[i];

		if (slot->value && machine_space_at(machine, position, slot->key) &&
		    !machine_set_space(machine, position, slot->key, NULL))
			return false;
	}
	return true;
}

static int add_gaps(struct dstrace_trace *trace, uint64_t from, uint64_t to,
		    struct dstrace_error *error)
{
	struct step gap;
	int err = 0;

	while (!err && pass_hole(trace->records.damage, &from, to, &gap))
		err = add_step(trace, &gap, error);
	return err;
}

/* Adds the steps that come before @at, and moves that to where it stops. */
static int scan_on(struct dstrace_trace *trace, uint64_t *at, offsets_t *index,
		   struct dstrace_error *error)
{
	struct records *records = &trace->records;
	bool has_index = index->count;
	int err = 0;

	while (!err && *at < records->end) {
		const struct hole *hole = damage_hole_at(records->damage, *at);

		if (!hole) {
			err = scan_record(trace, at, error);
			continue;
		}
		err = add_gaps(trace, hole->start, hole->end, error);
		if (!err && held_indexed_record(hole, index, has_index) &&
		    !forget_mappings(trace, hole->start))
			err = dstrace_no_memory(error);
		if (!err)
			*at = hole->end;
	}
	return err;
}

static int scan(struct dstrace_trace *trace, offsets_t *index, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	uint64_t at = trace->first_place;
	int err = scan_on(trace, &at, index, error);
	const struct damage *damage;

	if (err == -EBADMSG && records->sealed)
		err = damage_survey(trace, true, error) ?: scan_on(trace, &at, index, error);
	records->end = at;
	damage = records->damage;
	if (!damage || !damage->holes.count)
		return err < 0 ? err : 0;
	if (err >= 0 || err == -EBADMSG)
		err = add_gaps(trace, records->file_size, UINT64_MAX, error);
	return err ?: records_damaged(records, damage->holes.at[0].start, error);
}

static int check_start(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	uint64_t start = trace->piped ? PIPE_HEADER_SIZE : sizeof(trace->header);
	struct note_begin begin;
	struct record record;
	const char *bytes;
	int err = read_note(records, trace->body, NOTE_BEGIN, &record, error);

	if (err)
		return err;
	if (!record_take(&record, &begin, sizeof(begin)) || trace->body - start > RECORDS_VIEW_MAX)
		return records_damaged(records, trace->body, error);
	err = records_view(records, start, trace->body - start, &bytes, error);
	if (!err && checksum(start, bytes, trace->body - start) != begin.check)
		return records_damaged(records, start, error);
	return err;
}

int native_read_setup(struct dstrace_trace *trace, enum note_kind kind, void *setup, size_t size,
		      struct dstrace_error *error)
{
	struct record record;
	int err = read_note(&trace->records, trace->first_place, kind, &record, error);

	if (!err && !record_take(&record, setup, size))
		err = records_damaged(&trace->records, record.offset, error);
	if (!err && trace->records.sealed)
		err = check_start(trace, error);
	if (err)
		trace->records.end = trace->first_place;
	return err;
}

static int load_notes(struct dstrace_trace *trace, struct record *begin,
		      struct dstrace_error *error)
{
	struct note_begin body;
	offsets_t index = { 0 };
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
		err = load_indexed(trace, &index, error);
		if (err != -EBADMSG && err != -ENOMEM) {
			free(index.at);
			return err;
		}
		machine_clear(&trace->machine);
		moments_clear(&trace->moments);
	}
	/*
	 * A limit is reached, or memory is out. A scan finds the steps that come before that point.
	 */
	if (err == -ENOMEM) {
		error->code = 0;
		err = 0;
	}
	scan_err = scan(trace, &index, error);
	free(index.at);
	return scan_err ? scan_err : err;
}

int native_load(struct dstrace_trace *trace, struct record *begin, struct dstrace_error *error)
{
	int err = load_notes(trace, begin, error);

	return moments_settle(trace) ? err : dstrace_no_memory(error);
}
