/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Turning the steps of a PT recording into work for a decoder: pieces, each with its stream's
 * state.
 */
#ifndef DSTRACE_BACKEND_PT_PT_WORK_H
#define DSTRACE_BACKEND_PT_PT_WORK_H

#include "cursor/cursor.h"
#include "pt/pt_decoder.h"

/* Whether the PT before @step, in its stream, ends there. */
bool step_breaks_stream(const struct dstrace_trace *trace, const struct step *step);

/* Whether packets flowed at the PSB that begins @bytes. Only then does a decoder start afresh. */
bool psb_has_address(const uint8_t *bytes, size_t size);

/* Moves some of the data of @step into @stream. */
int step_take_piece(struct dstrace_trace *trace, struct step *step, struct pt_stream *stream,
		    struct pt_piece *piece, struct dstrace_error *error);

/* A piece to decode. Those of a stream share a state, and must be decoded in order. */
struct pt_work {
	struct pt_state *state;
	bool begins_stream;
	bool changes_thread;
	struct pt_piece piece;
	struct code_view view;
};

/* How far one stream has been decoded. */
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
	struct pt_relay *relay; /* or NULL, on one thread */
	bool short_pieces;	/* it gives items, and not counts */
	struct pt_work work;
	struct table streams;		 /* by stream */
	struct stream_decoding *current; /* of the current step */
	bool stream_ends;		 /* with the current piece */
	struct step waiting;		 /* for that end; its place is 0 if there is none */
	bool steps_ended;
	size_t streams_ended; /* slots */

	uint64_t unwanted;	/* branches still to pass over */
	uint64_t unbroken;	/* branches since the decoder last had to look for a PSB */
	struct pt_batch *batch; /* @own_batch or one of the relay's; NULL at first */
	struct pt_batch own_batch;
};

static inline struct pt_cursor *pt_of(const struct dstrace_cursor *cursor)
{
	return cursor->state;
}

/* Whether the current item is of the thread that was asked for. */
static inline bool pt_cursor_is_wanted(const struct dstrace_cursor *cursor)
{
	return !cursor->options.thread || cursor->options.thread == cursor->item.thread;
}

/* Brings the state up to the start of the piece. */
void pt_work_prepare(const struct pt_work *work);

/*
 * For a caller that decodes by itself. Returns 1 and a piece of the item's thread,
 * or no state if the item is a step that has none; 0 at the end.
 */
int pt_cursor_next_work(struct dstrace_cursor *cursor, struct pt_work *work,
			struct dstrace_error *error);

struct pt_decoder_options pt_cursor_decoding(const struct dstrace_cursor *cursor);

/* How many threads may decode for @cursor, with the caller's. */
size_t pt_cursor_threads(const struct dstrace_cursor *cursor);

/* One that the trace has kept, or else a new one. NULL if there is no memory. */
struct pt_decoder *pt_cursor_take_decoder(const struct dstrace_cursor *cursor);

/* The trace keeps it only if it is @idle: between pieces, it points to nothing of the cursor. */
void pt_cursor_leave_decoder(const struct dstrace_cursor *cursor, struct pt_decoder *decoder,
			     bool idle);

/* Gives the cursor a new state, and goes @window bytes back. Returns what cursor_rewind() does. */
int pt_cursor_restart(struct dstrace_cursor *cursor, uint64_t window, struct dstrace_error *error);

/* @state may be NULL, and its relay must have been closed. */
void pt_cursor_close(void *state);

#endif
