// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The steps of many streams come interleaved, and one decoder serves them all, a piece at a time.
 */
#include <sched.h>
#include <sys/param.h>

#include "backend_pt/pt_work.h"
#include "base/error.h"
#include "base/loss.h"

#define SLICE_BYTES (256 << 10)

#define SHORT_SLICE_LEAST (12 << 10)
#define SHORT_SLICE_MOST  (36 << 10)
#define AFTER_PSB	  256

/* Each thread has a cache of its own, so this bounds the memory. */
#define DEFAULT_THREADS_MAX 4

static void make_work(struct dstrace_cursor *cursor, const struct pt_piece *piece)
{
	struct stream_decoding *current = pt_of(cursor)->current;

	pt_of(cursor)->work = (struct pt_work){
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

bool psb_has_address(const uint8_t *bytes, size_t size)
{
	struct packets packets = packets_in(bytes, MIN(size, AFTER_PSB));

	while (packets_next(&packets) && packets.packet.kind != PKT_PSBEND) {
		if (packets.packet.kind == PKT_FUP)
			return true;
	}
	return false;
}

/* Ends soon after such a PSB, so that the state after it is cheap to guess. See pt_relay.h. */
static size_t short_slice(const uint8_t *bytes, size_t size)
{
	size = MIN(size, SHORT_SLICE_MOST);
	for (size_t at = SHORT_SLICE_LEAST; at < size; at += PSB_SIZE) {
		at += psb_first(bytes + at, size - at);
		if (psb_has_address(bytes + at, size - at))
			return MIN(at + AFTER_PSB, size);
	}
	return size;
}

static int take_piece(struct dstrace_trace *trace, struct step *step, struct pt_stream *stream,
		      bool is_short, struct pt_piece *piece, struct dstrace_error *error)
{
	size_t size = MIN(step->data_size, SLICE_BYTES);
	const char *bytes;
	int err = records_view(&trace->records, step->data_offset, size, &bytes, error);

	if (err)
		return err;
	if (is_short)
		size = short_slice((const uint8_t *)bytes, size);
	step->data_offset += size;
	step->data_size -= size;
	return pt_stream_add(stream, &trace->hardware, bytes, size, piece)
		       ? 0
		       : dstrace_no_memory(error);
}

int step_take_piece(struct dstrace_trace *trace, struct step *step, struct pt_stream *stream,
		    struct pt_piece *piece, struct dstrace_error *error)
{
	return take_piece(trace, step, stream, false, piece, error);
}

static int feed_slice(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct pt_stream *stream = &pt_of(cursor)->current->stream;
	uint64_t dropped = stream->dropped;
	struct pt_piece piece;
	int err = take_piece(cursor->trace, &cursor->step, stream, pt_of(cursor)->short_pieces,
			     &piece, error);

	if (err)
		return err;
	if ((stream->dropped != dropped || !stream->synced) && pt_cursor_is_wanted(cursor))
		pt_of(cursor)->unbroken = 0;
	make_work(cursor, &piece);
	return 0;
}

/* Decodes the bytes that @current still holds, as a part of its latest step. */
static int finish_stream(struct dstrace_cursor *cursor, struct stream_decoding *current,
			 struct dstrace_error *error)
{
	struct pt_piece rest = pt_stream_rest(&current->stream);
	int err = cursor_begin_step(cursor, &current->step, error);

	cursor->step.data_size = 0;
	pt_of(cursor)->current = current;
	pt_of(cursor)->stream_ends = true;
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

static void leave_piece(struct pt_cursor *pt, bool step_goes_on)
{
	if (pt->stream_ends) {
		pt_stream_clear(&pt->current->stream);
		pt->current->step = (struct step){ 0 };
		pt->current->begun = false;
		pt->stream_ends = false;
	} else if (pt->current && !step_goes_on) {
		pt_stream_trim(&pt->current->stream);
	}
}

bool step_breaks_stream(const struct dstrace_trace *trace, const struct step *step)
{
	/* A new chain is another thread with the same id. */
	return (step->type == DSTRACE_ITEM_GAP && loss_lost_data(step->reason)) ||
	       (!step->previous && !trace->shared_streams && step->type != DSTRACE_ITEM_MOMENT);
}

/* An idle task has a stream on each CPU, and a step that damage took may have been in any. */
static void drop_other_streams(struct pt_cursor *pt, const struct step *gap)
{
	for (size_t i = 0; i < pt->streams.room; i++) {
		struct stream_decoding *other = pt->streams.slots[i].value;

		if (other && other->step.place && other->step.tid == gap->tid) {
			pt_stream_clear(&other->stream);
			other->step = (struct step){ 0 };
			other->begun = false;
		}
	}
}

/* Returns 1 if the step is an item itself. */
static int take_step(struct dstrace_cursor *cursor, const struct step *step,
		     struct dstrace_error *error)
{
	struct pt_cursor *pt = pt_of(cursor);
	struct stream_decoding *current = table_get(&pt->streams, step->stream);
	int err;

	if (current && current->step.place && step_breaks_stream(cursor->trace, step)) {
		pt->waiting = *step;
		return finish_stream(cursor, current, error);
	}
	if (step->type == DSTRACE_ITEM_GAP && step->reason == DSTRACE_LOSS_DAMAGED &&
	    step->tid <= 0)
		drop_other_streams(pt, step);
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
	struct pt_cursor *pt = pt_of(cursor);
	struct step step = pt->waiting;

	leave_piece(pt, cursor->step.data_size);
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

int pt_cursor_next_work(struct dstrace_cursor *cursor, struct pt_work *work,
			struct dstrace_error *error)
{
	int result = 0;

	pt_of(cursor)->work = (struct pt_work){ 0 };
	while (!result && !pt_of(cursor)->work.state)
		result = refill(cursor, error);
	*work = pt_of(cursor)->work;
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

size_t pt_cursor_threads(const struct dstrace_cursor *cursor)
{
	const struct dstrace_decoding *decoding = &cursor->trace->decoding;
	cpu_set_t cpus;

	if (decoding->decoder == DSTRACE_DECODER_LIBIPT)
		return 1;
	if (decoding->jobs)
		return decoding->jobs;
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return DEFAULT_THREADS_MAX;
	return MIN(CPU_COUNT(&cpus), DEFAULT_THREADS_MAX);
}

/* Closes the trace's spare decoders unless they are of the kind that @cursor uses. */
static struct spare_decoders *fitting_spares(const struct dstrace_cursor *cursor)
{
	const struct pt_decoder_options *options = &pt_of(cursor)->decoding;
	struct spare_decoders *spare = &cursor->trace->spare;

	if (spare->timed != options->timed || spare->libipt_only != options->libipt_only)
		trace_close_decoders(cursor->trace);
	spare->timed = options->timed;
	spare->libipt_only = options->libipt_only;
	return spare;
}

struct pt_decoder *pt_cursor_take_decoder(const struct dstrace_cursor *cursor)
{
	struct spare_decoders *spare = fitting_spares(cursor);

	return spare->count ? spare->at[--spare->count] : pt_decoder_open(&pt_of(cursor)->decoding);
}

void pt_cursor_leave_decoder(const struct dstrace_cursor *cursor, struct pt_decoder *decoder,
			     bool idle)
{
	struct spare_decoders *spare = fitting_spares(cursor);
	bool ahead = cursor->trace->decoding.flags & DSTRACE_DECODE_AHEAD;

	if (idle && spare->count < (ahead ? pt_cursor_threads(cursor) : 1))
		spare->at[spare->count++] = decoder;
	else
		pt_decoder_close(decoder);
}

void pt_cursor_close(void *state)
{
	struct pt_cursor *pt = state;

	if (!pt)
		return;
	for (size_t i = 0; i < pt->streams.room; i++)
		free_stream(pt->streams.slots[i].value);
	free(pt->streams.slots);
	pt_decoder_close(pt->decoder);
	free(pt);
}

int pt_cursor_restart(struct dstrace_cursor *cursor, uint64_t window, struct dstrace_error *error)
{
	pt_cursor_close(cursor->state);
	cursor->step = (struct step){ 0 };
	cursor->state = calloc(1, sizeof(struct pt_cursor));
	if (!cursor->state || !trace_open_code(cursor->trace))
		return dstrace_no_memory(error);
	pt_of(cursor)->decoding = pt_cursor_decoding(cursor);
	return cursor->options.thread ? cursor_rewind(cursor, window, error) : 0;
}
