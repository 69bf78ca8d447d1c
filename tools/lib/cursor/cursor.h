/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the cursor shares with its parts for Processor Trace and samples. */
#ifndef DSTRACE_CURSOR_CURSOR_H
#define DSTRACE_CURSOR_CURSOR_H

#include "decode/bts_check.h"
#include "perf_read/reader.h"
#include "pt/pt_decoder.h"

/* Small enough for a batch to stay in the cache while it is printed. */
#define BATCH_RECORDS 1024

struct dstrace_cursor {
	struct dstrace_trace *trace;
	struct dstrace_cursor_options options;
	uint64_t place;		     /* for all threads */
	ARRAY(uint64_t) places;	     /* for one thread: what is still to come, last first */
	uint64_t skip;		     /* bytes of the first step's data */
	struct dstrace_error damage; /* met on the way back, and told at the end */

	struct step step; /* with the data that is left */
	struct dstrace_item item;
	struct pt_cursor *pt;
	struct dstrace_sample *samples;
	struct dstrace_branch branches[BATCH_RECORDS];

	struct bts_checker *checker; /* NULL unless the CPU needs one */
	size_t decoded;		     /* branches */
	size_t checked;		     /* of those; the last was wrong if @wrong_source */
	bool wrong_source;
};

/*
 * Goes to where the thread has @wanted records of BTS, or bytes of PT, left.
 * Returns 1, or 0 if it has fewer and the cursor is at its start.
 */
int cursor_rewind(struct dstrace_cursor *cursor, uint64_t wanted, struct dstrace_error *error);

/* Returns 1, or 0 at the end. */
int cursor_next_step(struct dstrace_cursor *cursor, struct step *step, struct dstrace_error *error);

/* Makes @step the current one, and fills in the item but for its branches. */
int cursor_begin_step(struct dstrace_cursor *cursor, const struct step *step,
		      struct dstrace_error *error);

void samples_count_back(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted);
int samples_next_batch(struct dstrace_cursor *cursor, struct dstrace_error *error);

/* Whether the PT before @step, in its stream, ends there. */
bool step_breaks_stream(const struct dstrace_trace *trace, const struct step *step);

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

/* Brings the state up to the start of the piece. */
void pt_work_prepare(const struct pt_work *work);

/*
 * For a caller that decodes by itself. Returns 1 and a piece of the item's thread,
 * or no state if the item is a step that has none; 0 at the end.
 */
int pt_cursor_next_work(struct dstrace_cursor *cursor, struct pt_work *work,
			struct dstrace_error *error);

struct pt_decoder_options pt_cursor_decoding(const struct dstrace_cursor *cursor);

int pt_cursor_open(struct dstrace_cursor *cursor, struct dstrace_error *error);
int pt_cursor_next(struct dstrace_cursor *cursor, struct dstrace_error *error);
void pt_cursor_close(struct pt_cursor *pt);

#endif
