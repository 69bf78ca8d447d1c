// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * PT cannot be read backwards. For the last branches of a thread, a longer and longer end of its
 * trace is decoded until that holds enough of them.
 */
#include "backend_pt/pt_cursor.h"
#include "backend_pt/pt_edges.h"
#include "backend_pt/pt_relay.h"
#include "base/error.h"

/* One that holds no PSB costs next to nothing, so small ones grow slowly. */
#define FIRST_WINDOW_BYTES 512
#define SMALL_WINDOW_BYTES (4 << 10)

/* Moves the next part of the batch, if it has one, into the item. */
static bool take_from_batch(struct dstrace_cursor *cursor)
{
	struct pt_batch *batch = pt_of(cursor)->batch;
	struct dstrace_item *item = &cursor->item;
	uint64_t time;

	if (!batch || (!batch->count && !batch->loss && !batch->has_ptwrite))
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

/* After a piece of the wanted thread. PT tells where packets stopped, though no branch does. */
static void note_last_address(struct dstrace_cursor *cursor)
{
	const struct pt_work *work = &pt_of(cursor)->work;
	const struct pt_state *state = work->state;

	if (state && work->piece.size && cursor->options.thread == cursor->item.thread)
		cursor->last_address =
			state->enabled || state->lost || state->left_range ? 0 : state->ip;
}

/* Moves on to the next piece, or to a step that is an item. Returns as pt_cursor_next_work(). */
static int next_work(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_cursor *pt = pt_of(cursor);
	struct pt_work *work = &pt->work;
	int result = pt->relay ? pt_relay_next_work(pt->relay, work, error)
			       : pt_cursor_next_work(cursor, work, error);

	if (result <= 0) {
		pt_cursor_leave_decoder(cursor, pt->decoder, result != -ENOMEM);
		pt->decoder = NULL;
	} else if (work->state) {
		pt_work_prepare(work);
		if (!pt->relay || !pt_relay_accept(pt->relay))
			pt_decoder_begin(pt->decoder, work->state, &work->piece, &work->view,
					 false);
	}
	return result;
}

/* Returns 1, 0 at the end of the piece, or -ENOMEM. */
static int next_batch(struct pt_cursor *pt)
{
	struct pt_batch *ready = pt->relay ? pt_relay_next_batch(pt->relay) : NULL;

	pt->batch = ready ?: &pt->own_batch;
	return ready ? 1 : pt_decoder_next(pt->decoder, pt->batch);
}

static int next_item(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_cursor *pt = pt_of(cursor);

	pt->short_pieces = true;
	pt->decoder = pt->decoder ?: pt_cursor_take_decoder(cursor);
	if (!pt->decoder)
		return dstrace_no_memory(error);
	while (!take_from_batch(cursor)) {
		int result = next_batch(pt);

		if (result < 0)
			return dstrace_no_memory(error);
		if (result)
			continue;
		note_last_address(cursor);
		result = next_work(cursor, error);
		if (result <= 0 || !pt->work.state)
			return result;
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
	/* Without memory for a relay, one thread will do. */
	if (cursor->trace->decoding.flags & DSTRACE_DECODE_AHEAD && pt_cursor_threads(cursor) > 1)
		pt_of(cursor)->relay = pt_relay_open(cursor, pt_cursor_threads(cursor));
	return 0;
}

static void close_cursor(void *state)
{
	struct pt_cursor *pt = state;

	if (pt)
		pt_relay_close(pt->relay);
	pt_cursor_close(pt);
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
	pt_cursor_open, pt_cursor_next, count_back, pt_count_edges, close_cursor,
};
