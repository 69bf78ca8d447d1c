// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/steps.h"
#include "base/checksum.h"

int steps_read_record(struct records *records, uint64_t offset, struct record *record,
		      struct note *note, struct dstrace_error *error)
{
	int err = records_read_sealed(records, offset, record, error);

	note->kind = 0;
	if (err || (record->type != PERF_RECORD_SAMPLE && record->type != RECORD_AUXTRACE))
		return err;
	return record_take_note(record, note) ? 0 : records_damaged(records, offset, error);
}

void steps_tell_damage(struct dstrace_trace *trace, uint64_t offset)
{
	if (!trace->problem.code)
		records_damaged(&trace->records, offset, &trace->problem);
}

static int check_data(struct dstrace_trace *trace, uint64_t offset, const struct note_span *span,
		      struct step *step, struct dstrace_error *error)
{
	const char *bytes;
	int err = records_view(&trace->records, offset, span->size, &bytes, error);

	if (err || checksum(offset, bytes, span->size) == span->check)
		return err;
	step->type = DSTRACE_ITEM_GAP;
	step->value = step->reason;
	step->reason = DSTRACE_LOSS_DAMAGED;
	steps_tell_damage(trace, offset);
	return 0;
}

int steps_take(struct dstrace_trace *trace, struct record *record, const struct note *note,
	       bool skim, struct step *step, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct note_span span = { 0 };
	uint64_t start = record->next;
	struct note_step body;
	bool whole;
	int err;

	if (!record_take(record, &body, sizeof(body)) || body.previous >= record->offset ||
	    (records->sealed && record_take(record, &span, sizeof(span)) &&
	     span.size > RECORDS_VIEW_MAX))
		return records_damaged(records, record->offset, error);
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
	if (note->kind == NOTE_DATA)
		step->type = DSTRACE_ITEM_BRANCHES;
	whole = span.size <= records->end - start;
	if (note->kind != NOTE_DATA || (skim && span.size && whole)) {
		record->next = whole ? start + span.size : records->end;
		return 0;
	}
	/* What a cut has left of the last step cannot be checked. */
	err = span.size && whole ? check_data(trace, start, &span, step, error) : 0;
	if (err || step->type == DSTRACE_ITEM_GAP) {
		record->next = start + span.size;
		return err;
	}
	return trace->backend->read->find_data(trace, record, step, body.preamble, error);
}
