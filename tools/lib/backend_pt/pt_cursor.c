// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Turning steps of Processor Trace into items. The steps of many streams come
 * interleaved, and one decoder serves them all, a piece at a time.
 *
 * PT cannot be read backwards. For the last branches of a thread, a longer and
 * longer end of its trace is decoded until that holds enough of them.
 */
#include "base/error.h"
#include "base/loss.h"
#include "cursor/cursor.h"

#define SLICE_BYTES	   (64 << 10)
#define FIRST_WINDOW_BYTES (4 << 10)

struct stream_decoding {
	struct pt_stream stream;
	struct pt_state state;
	struct step step; /* its latest */
	bool begun;	  /* it has had a piece, */
	pid_t tid;	  /* of this thread */
};

struct pt_cursor {
	struct pt_decoder *decoder; /* from the first item to the last */
	struct pt_decoder_options decoding;
	struct pt_work work;
	struct table streams;		 /* by stream */
	struct stream_decoding *current; /* of the current step */
	bool stream_ends;		 /* with the current piece */
	struct step waiting;		 /* for that end; its place is 0 if there is none */
	bool steps_ended;
	size_t streams_ended; /* slots */

	uint64_t unwanted; /* branches still to pass over */
	uint64_t unbroken; /* branches since the decoder last had to look for a PSB */
	struct pt_batch batch;
};

static bool is_wanted(const struct dstrace_cursor *cursor)
{
	return !cursor->options.thread || cursor->options.thread == cursor->item.thread;
}

static void make_work(struct dstrace_cursor *cursor, const struct pt_piece *piece)
{
	struct stream_decoding *current = cursor->pt->current;

	cursor->pt->work = (struct pt_work){
		.state = &current->state,
		.begins_stream = !current->begun,
		.changes_thread = current->tid != current->step.tid,
		.piece = *piece,
		.view = { cursor->item.space, cursor->step.pid, cursor->step.position },
	};
	current->begun = true;
	current->tid = current->step.tid;
}

void pt_work_prepare(const struct pt_work *work)
{
	if (work->begins_stream)
		*work->state = (struct pt_state){ 0 };
	/* Each thread that a gap touches shows it. */
	if (work->changes_thread)
		work->state->loss_told = false;
}

int step_take_piece(struct dstrace_trace *trace, struct step *step, struct pt_stream *stream,
		    struct pt_piece *piece, struct dstrace_error *error)
{
	size_t size = step->data_size < SLICE_BYTES ? step->data_size : SLICE_BYTES;
	const char *bytes;
	int err = records_view(&trace->records, step->data_offset, size, &bytes, error);

	if (err)
		return err;
	step->data_offset += size;
	step->data_size -= size;
	return pt_stream_add(stream, &trace->hardware, bytes, size, piece)
		       ? 0
		       : dstrace_no_memory(error);
}

static int feed_slice(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_stream *stream = &cursor->pt->current->stream;
	uint64_t dropped = stream->dropped;
	struct pt_piece piece;
	int err = step_take_piece(cursor->trace, &cursor->step, stream, &piece, error);

	if (err)
		return err;
	if ((stream->dropped != dropped || !stream->synced) && is_wanted(cursor))
		cursor->pt->unbroken = 0;
	make_work(cursor, &piece);
	return 0;
}

/* Decodes what @current has kept back, as a part of its latest step. */
static int finish_stream(struct dstrace_cursor *cursor, struct stream_decoding *current,
			 struct dstrace_error *error)
{
	struct pt_piece rest = pt_stream_rest(&current->stream);
	int err = cursor_begin_step(cursor, &current->step, error);

	cursor->step.data_size = 0;
	cursor->pt->current = current;
	cursor->pt->stream_ends = true;
	if (!err)
		make_work(cursor, &rest);
	return err;
}

static void free_stream(struct stream_decoding *current)
{
	if (current)
		pt_stream_clear(&current->stream);
	free(current);
}

static void leave_piece(struct pt_cursor *pt)
{
	if (pt->stream_ends) {
		pt_stream_clear(&pt->current->stream);
		pt->current->step = (struct step){ 0 };
		pt->current->begun = false;
		pt->stream_ends = false;
	} else if (pt->current) {
		pt_stream_trim(&pt->current->stream);
	}
}

bool step_breaks_stream(const struct dstrace_trace *trace, const struct step *step)
{
	/* A new chain is another thread with the same id. */
	return (step->type == DSTRACE_ITEM_GAP && loss_lost_data(step->reason)) ||
	       (!step->previous && !trace->shared_streams);
}

/* Returns 1 if the step is an item itself. */
static int take_step(struct dstrace_cursor *cursor, const struct step *step,
		     struct dstrace_error *error)
{
	struct pt_cursor *pt = cursor->pt;
	struct stream_decoding *current = table_get(&pt->streams, step->stream);
	int err;

	if (current && current->step.place && step_breaks_stream(cursor->trace, step)) {
		pt->waiting = *step;
		return finish_stream(cursor, current, error);
	}
	err = cursor_begin_step(cursor, step, error);
	if (err || step->type != DSTRACE_ITEM_BRANCHES)
		return err ? err : 1;
	if (!current) {
		current = calloc(1, sizeof(*current));
		if (!current || !table_put(&pt->streams, step->stream, current)) {
			free(current);
			cursor->step.data_size = 0;
			return dstrace_no_memory(error);
		}
	}
	current->step = *step;
	pt->current = current;
	return 0;
}

/* Moves on, which may make work. Returns 1 if there is an item instead, and -ENODATA at the end. */
static int refill(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_cursor *pt = cursor->pt;
	struct step step = pt->waiting;

	leave_piece(pt);
	if (cursor->step.data_size)
		return feed_slice(cursor, error);
	pt->waiting.place = 0;
	if (!step.place && !pt->steps_ended) {
		int found = cursor_next_step(cursor, &step, error);

		if (found < 0)
			return found;
		pt->steps_ended = !found;
	}
	if (!pt->steps_ended)
		return take_step(cursor, &step, error);
	while (pt->streams_ended < pt->streams.room) {
		struct stream_decoding *current = pt->streams.slots[pt->streams_ended++].value;

		if (current && current->step.place)
			return finish_stream(cursor, current, error);
	}
	return -ENODATA;
}

/* Moves the next part of the batch, if it has one, into the item. */
static bool take_from_batch(struct dstrace_cursor *cursor)
{
	struct pt_batch *batch = &cursor->pt->batch;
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

int pt_cursor_next_work(struct dstrace_cursor *cursor, struct pt_work *work,
			struct dstrace_error *error)
{
	int result = 0;

	cursor->pt->work = (struct pt_work){ 0 };
	while (!result && !cursor->pt->work.state)
		result = refill(cursor, error);
	*work = cursor->pt->work;
	if (result < 0)
		return result == -ENODATA ? 0 : result;
	return 1;
}

struct pt_decoder_options pt_cursor_decoding(const struct dstrace_cursor *cursor)
{
	const struct dstrace_trace *trace = cursor->trace;

	return (struct pt_decoder_options){
		.hardware = &trace->hardware,
		.code = trace->code,
		.libipt_only = trace->decoding.decoder == DSTRACE_DECODER_LIBIPT,
		.timed = trace->info.timed && !cursor->options.untimed,
	};
}

/* A decoder costs more to open than the end of a thread to decode, so the trace keeps one. */
static bool take_decoder(struct dstrace_cursor *cursor)
{
	struct spare_decoder *spare = &cursor->trace->spare;
	struct pt_cursor *pt = cursor->pt;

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

/* Between pieces, where it holds nothing of the cursor's. */
static void leave_decoder(struct dstrace_cursor *cursor)
{
	struct spare_decoder *spare = &cursor->trace->spare;
	struct pt_cursor *pt = cursor->pt;

	pt_decoder_close(spare->decoder);
	*spare =
		(struct spare_decoder){ pt->decoder, pt->decoding.timed, pt->decoding.libipt_only };
	pt->decoder = NULL;
}

static int next_item(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_cursor *pt = cursor->pt;

	if (!pt->decoder && !take_decoder(cursor))
		return dstrace_no_memory(error);
	while (!take_from_batch(cursor)) {
		int result = pt_decoder_next(pt->decoder, &pt->batch);
		struct pt_work work;

		if (result < 0)
			return dstrace_no_memory(error);
		if (result)
			continue;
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

int pt_cursor_next(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct dstrace_item *item = &cursor->item;
	struct pt_cursor *pt = cursor->pt;
	int found;

	while ((found = next_item(cursor, error)) > 0) {
		if (!is_wanted(cursor))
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

void pt_cursor_close(struct pt_cursor *pt)
{
	if (!pt)
		return;
	for (size_t i = 0; i < pt->streams.room; i++)
		free_stream(pt->streams.slots[i].value);
	free(pt->streams.slots);
	pt_decoder_close(pt->decoder);
	free(pt);
}

/* Returns what cursor_rewind() does. */
static int restart(struct dstrace_cursor *cursor, uint64_t window, struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;

	pt_cursor_close(cursor->pt);
	cursor->step = (struct step){ 0 };
	cursor->pt = calloc(1, sizeof(*cursor->pt));
	if (!trace->code)
		trace->code = code_open(&trace->machine, trace->records.fd);
	if (!cursor->pt || !trace->code)
		return dstrace_no_memory(error);
	return cursor->options.thread ? cursor_rewind(cursor, window, error) : 0;
}

/* Damage is met again, and told, when the items are read. */
static uint64_t count_branches(struct dstrace_cursor *cursor)
{
	uint64_t count = 0;

	while (pt_cursor_next(cursor, NULL) > 0) {
		count += cursor->item.count;
		cursor->pt->unbroken += cursor->item.count;
	}
	return count;
}

int pt_cursor_open(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	uint64_t last = cursor->options.last, window = FIRST_WINDOW_BYTES, count = 0;
	int more;

	if (!last)
		window = UINT64_MAX;
	else if (last / 4 > window)
		window = last / 4;
	while (last) {
		more = restart(cursor, window, error);
		if (more < 0)
			return more;
		count = count_branches(cursor);
		if (!more || cursor->pt->unbroken > last)
			break;
		window *= 4;
	}
	more = restart(cursor, window, error);
	if (more < 0)
		return more;
	cursor->pt->unwanted = count > last ? count - last : 0;
	return 0;
}
