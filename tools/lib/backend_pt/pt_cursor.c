// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * PT cannot be read backwards. For the last branches of a thread, a longer and longer end of its
 * trace is decoded until that holds enough of them.
 */
#include "backend_pt/pt_cursor.h"
#include "backend_pt/pt_edges.h"
#include "base/error.h"

/* One that holds no PSB costs next to nothing, so small ones grow slowly. */
#define FIRST_WINDOW_BYTES 512
#define SMALL_WINDOW_BYTES (4 << 10)

/* Moves the next part of the batch, if it has one, into the item. */
static bool take_from_batch(struct dstrace_cursor *cursor)
{
	struct pt_batch *batch = &pt_of(cursor)->batch;
	struct dstrace_item *item = &cursor->item;
	uint64_t time;

	if (!batch->count && !batch->loss && !batch->has_ptwrite)
		return false;
	time = pt_time(&cursor->trace->hardware, batch->tsc);
	item->time = cursor->trace->info.timed ? time : cursor->step.time;
	item->branches = batch->branches;
	item->count = batch->count;
	if (batch->count) {
		item->type = DSTRACE_ITEM_BRANCHES;
		batch->count = 0;
	} else if (batch->loss) {
		item->type = DSTRACE_ITEM_GAP;
		item->loss = batch->loss;
		item->cause = batch->cause;
		batch->loss = 0;
	} else {
		item->type = DSTRACE_ITEM_PTWRITE;
		item->address = batch->ptwrite_address;
		item->payload = batch->ptwrite_payload;
		batch->has_ptwrite = false;
	}
	return true;
}

/* A decoder costs more to open than the end of a thread to decode, so the trace keeps one. */
static bool take_decoder(struct dstrace_cursor *cursor)
{
	struct spare_decoder *spare = &cursor->trace->spare;
	struct pt_cursor *pt = pt_of(cursor);

	pt->decoding = pt_cursor_decoding(cursor);
	if (spare->decoder && spare->timed == pt->decoding.timed &&
	    spare->libipt_only == pt->decoding.libipt_only) {
		pt->decoder = spare->decoder;
		spare->decoder = NULL;
	} else {
		pt->decoder = pt_decoder_open(&pt->decoding);
	}
	return pt->decoder;
}

/*
 * Gives the decoder back to the trace. Only between pieces, when it points to nothing of the
 * cursor.
 */
static void leave_decoder(struct dstrace_cursor *cursor)
{
	struct spare_decoder *spare = &cursor->trace->spare;
	struct pt_cursor *pt = pt_of(cursor);

	pt_decoder_close(spare->decoder);
	*spare =
		(struct spare_decoder){ pt->decoder, pt->decoding.timed, pt->decoding.libipt_only };
	pt->decoder = NULL;
}

/* After a piece of the wanted thread. PT tells where packets stopped, though no branch does. */
static void note_last_address(struct dstrace_cursor *cursor)
{
	const struct pt_work *work = &pt_of(cursor)->work;
	const struct pt_state *state = work->state;

	if (state && work->piece.size && cursor->options.thread == cursor->item.thread)
		cursor->last_address =
			state->enabled || state->lost || state->left_range ? 0 : state->ip;
}

static int next_item(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_cursor *pt = pt_of(cursor);

	if (!pt->decoder && !take_decoder(cursor))
		return dstrace_no_memory(error);
	while (!take_from_batch(cursor)) {
		int result = pt_decoder_next(pt->decoder, &pt->batch);
		struct pt_work work;

		if (result < 0)
			return dstrace_no_memory(error);
		if (result)
			continue;
		note_last_address(cursor);
		result = pt_cursor_next_work(cursor, &work, error);
		if (result <= 0)
			leave_decoder(cursor);
		if (result <= 0 || !work.state)
			return result;
		pt_work_prepare(&work);
		pt_decoder_begin(pt->decoder, work.state, &work.piece, &work.view, false);
	}
	return 1;
}

static int pt_cursor_next(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct dstrace_item *item = &cursor->item;
	struct pt_cursor *pt = pt_of(cursor);
	int found;

	while ((found = next_item(cursor, error)) > 0) {
		if (!pt_cursor_is_wanted(cursor))
			continue;
		if (!pt->unwanted)
			break;
		if (item->count > pt->unwanted) {
			item->branches += pt->unwanted;
			item->count -= pt->unwanted;
			pt->unwanted = 0;
			break;
		}
		pt->unwanted -= item->count;
	}
	return found;
}

/* Damage is met again, and told, when the items are read. */
static uint64_t count_branches(struct dstrace_cursor *cursor)
{
	uint64_t count = 0;

	while (pt_cursor_next(cursor, NULL) > 0) {
		count += cursor->item.count;
		pt_of(cursor)->unbroken += cursor->item.count;
	}
	return count;
}

static int pt_cursor_open(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	uint64_t last = cursor->options.last, window = FIRST_WINDOW_BYTES, count = 0;
	int more;

	if (!last)
		window = UINT64_MAX;
	else if (last / 4 > window)
		window = last / 4;
	while (last) {
		more = pt_cursor_restart(cursor, window, error);
		if (more < 0)
			return more;
		count = count_branches(cursor);
		if (!more || pt_of(cursor)->unbroken > last)
			break;
		window *= window < SMALL_WINDOW_BYTES ? 2 : 4;
	}
	more = pt_cursor_restart(cursor, window, error);
	if (more < 0)
		return more;
	pt_of(cursor)->unwanted = count > last ? count - last : 0;
	return 0;
}

/* It counts bytes, since the number of branches is known only after decoding. */
static int count_back(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted,
		      struct dstrace_error *error UNUSED)
{
	cursor->skip = step->data_size > *wanted ? step->data_size - *wanted : 0;
	*wanted -= step->data_size - cursor->skip;
	return 0;
}

const struct cursor_ops pt_cursor_ops = {
	pt_cursor_open, pt_cursor_next, count_back, pt_count_edges, pt_cursor_close,
};
