// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_bts/bts_cursor.h"
#include "backend_bts/bts_read.h"
#include "base/error.h"
#include "decode/bts.h"
#include "decode/bts_check.h"

/* Small enough for a batch to stay in the cache while it is printed. */
#define BATCH_RECORDS 1024

struct bts_cursor {
	enum bts_zero zero;
	size_t stride;		     /* from one record to the next in the file */
	struct bts_checker *checker; /* NULL unless the CPU has an erratum */
	size_t decoded;		     /* branches */
	size_t checked;		     /* of those; the last was wrong if @wrong_source */
	bool wrong_source;
	struct dstrace_branch branches[BATCH_RECORDS];
	struct bts_record from_samples[BATCH_RECORDS + 1];
};

static int view_records(struct dstrace_cursor *cursor, uint64_t offset, size_t count,
			const struct bts_record **records, struct dstrace_error *error)
{
	struct bts_cursor *bts = cursor->state;
	const struct branch_sample *samples;
	const char *bytes = NULL;
	int err = records_view(&cursor->trace->records, offset, count * bts->stride, &bytes, error);

	*records = (const struct bts_record *)bytes;
	if (err || bts->stride == sizeof(**records))
		return err;
	samples = (const struct branch_sample *)bytes;
	for (size_t i = 0; i < count; i++)
		bts->from_samples[i] = (struct bts_record){ samples[i].from, samples[i].to, 0 };
	*records = bts->from_samples;
	return 0;
}

static int count_back(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted,
		      struct dstrace_error *error)
{
	const struct bts_cursor *bts = cursor->state;
	uint64_t left = step->data_size / bts->stride;

	while (left && *wanted) {
		size_t count = left < BATCH_RECORDS ? left : BATCH_RECORDS;
		const struct bts_record *records;
		int err;

		left -= count;
		err = view_records(cursor, step->data_offset + left * bts->stride, count, &records,
				   error);
		if (err)
			return err;
		left += bts_skip_to_last(records, count, wanted);
	}
	cursor->skip = left * bts->stride;
	return 0;
}

static int decode_batch(struct dstrace_cursor *cursor, struct bts_cursor *bts,
			struct dstrace_error *error)
{
	struct step *step = &cursor->step;
	uint64_t left = step->data_size / bts->stride;
	bool more = left > BATCH_RECORDS;
	size_t count = more ? BATCH_RECORDS : left;
	const struct bts_record *records;
	int err = view_records(cursor, step->data_offset, count + more, &records, error);

	if (err)
		return err;
	bts->decoded = bts_decode(records, count, more, bts->zero, bts->branches);
	bts->checked = 0;
	step->data_offset += count * bts->stride;
	step->data_size -= count * bts->stride;
	return 0;
}

/* Makes the item the decoded branches up to one with a wrong source, which may be none. */
static int take_branches(struct dstrace_cursor *cursor, struct bts_cursor *bts,
			 struct dstrace_error *error)
{
	struct dstrace_item *item = &cursor->item;
	const struct code_view view = { item->space, cursor->step.pid, cursor->step.position };
	enum bts_verdict verdict = BTS_FITS;
	size_t first = bts->checked;

	if (!bts->checker)
		bts->checked = bts->decoded;
	while (bts->checked < bts->decoded && verdict == BTS_FITS)
		verdict = bts_check(bts->checker, item->thread->index, &view,
				    &bts->branches[bts->checked++]);
	bts->wrong_source = verdict == BTS_WRONG_SOURCE;
	item->type = DSTRACE_ITEM_BRANCHES;
	item->branches = bts->branches + first;
	item->count = bts->checked - first - bts->wrong_source;
	item->loss = item->lost = 0;
	return verdict == BTS_NO_MEMORY ? dstrace_no_memory(error) : 0;
}

static void take_wrong_source(struct dstrace_cursor *cursor, struct bts_cursor *bts)
{
	bts->wrong_source = false;
	cursor->item.type = DSTRACE_ITEM_GAP;
	cursor->item.count = 0;
	cursor->item.loss = DSTRACE_LOSS_WRONG_SOURCE;
	cursor->item.lost = 1;
}

static int next_item(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct bts_cursor *bts = cursor->state;

	for (;;) {
		struct step step;
		int err;

		if (bts->wrong_source) {
			take_wrong_source(cursor, bts);
			return 1;
		}
		if (bts->checked < bts->decoded) {
			err = take_branches(cursor, bts, error);
			if (err || cursor->item.count)
				return err ? err : 1;
			continue;
		}
		if (cursor->step.data_size >= bts->stride) {
			err = decode_batch(cursor, bts, error);
			if (err)
				return err;
			continue;
		}
		err = cursor_next_step(cursor, &step, error);
		if (err <= 0)
			return err;
		err = cursor_begin_step(cursor, &step, error);
		if (err)
			return err;
		if (step.type == DSTRACE_ITEM_GAP && bts->checker)
			bts_check_gap(bts->checker, cursor->item.thread->index, cursor->item.loss);
		if (step.type != DSTRACE_ITEM_BRANCHES)
			return 1;
	}
}

static enum bts_zero meaning_of_zero(const struct dstrace_trace *trace)
{
	if (trace->info.flags & DSTRACE_TRACE_KERNEL)
		return BTS_ZERO_IS_NULL;
	return trace->foreign ? BTS_ZERO_IS_KERNEL : BTS_ZERO_IS_KERNEL_OR_FAULT;
}

static int open_cursor(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	const struct pt_cpu *cpu = &trace->hardware.cpu;
	struct bts_cursor *bts = calloc(1, sizeof(*bts));

	cursor->state = bts;
	if (!bts)
		return dstrace_no_memory(error);
	bts->stride =
		bts_is_in_samples(trace) ? sizeof(struct branch_sample) : sizeof(struct bts_record);
	bts->zero = meaning_of_zero(trace);
	if (bts_needs_check(cpu->family, cpu->model, trace->info.flags)) {
		if (trace_open_code(trace))
			bts->checker = bts_checker_open(cpu->family, cpu->model, trace->code,
							trace->machine.tasks.count);
		if (!bts->checker)
			return dstrace_no_memory(error);
	}
	return cursor_find_start(cursor, error);
}

static void close_cursor(void *state)
{
	struct bts_cursor *bts = state;

	if (bts)
		bts_checker_close(bts->checker);
	free(bts);
}

const struct cursor_ops bts_cursor_ops = {
	open_cursor, next_item, count_back, cursor_count_edges, close_cursor,
};
