/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The decoder of Processor Trace, as the rest of the library sees it.
 *
 * A stream is cut into pieces (pt_stream.h), and a piece into segments at each PSB. The fast
 * decoder tries a span of them first (pt_span.h), with the cache of runs (pt_runs.h). If a segment
 * has a rare packet or any kind of gap, that attempt is undone, and the flow decoder (pt_flow.h)
 * decodes the segment with libipt. So only the flow decoder has to handle errors.
 */
#ifndef DSTRACE_PT_PT_DECODER_H
#define DSTRACE_PT_PT_DECODER_H

#include "decode/tally.h"
#include "pt/pt_flow.h"

struct pt_decoder_options {
	const struct pt_hardware *hardware;
	struct code *code;
	bool libipt_only;
	bool timed;	     /* batches must have their exact times */
	struct tally *tally; /* or NULL */
	bool numbers_runs;   /* most branches come from pt_decoder_runs(), and not in batches */
};

struct pt_run_list {
	const uint32_t *numbers;
	size_t count;
	uint64_t era; /* a number stands for the same branches while this stays */
};

#define AHEAD_PARTS 8

/* A part of a piece: from a PSB that has an address, up to a segment for libipt. */
struct pt_counted {
	size_t start; /* the end of that PSB+, as an offset in the piece */
	size_t end;   /* 0 if there is no such part */
	struct pt_state state;
};

struct pt_decoder;

/* NULL if there is no memory. */
struct pt_decoder *pt_decoder_open(const struct pt_decoder_options *options);

/* With the decoders of other threads, which have the same code. As blocks_share(). */
void pt_decoder_share(struct pt_decoder *decoder, struct block_pool *pool);

/*
 * @state and the bytes of @piece are in use until its end. With @counting, most
 * branches go to the tally instead of into batches.
 */
void pt_decoder_begin(struct pt_decoder *decoder, struct pt_state *state,
		      const struct pt_piece *piece, const struct code_view *view, bool counting);

/* Returns 1 and a batch that is not empty or has runs, 0 at the end of the piece, or -ENOMEM. */
int pt_decoder_next(struct pt_decoder *decoder, struct pt_batch *batch);

/* With numbers_runs: those that come before the branches of the last batch. */
struct pt_run_list pt_decoder_runs(const struct pt_decoder *decoder);

/* Writes up to RUN_BRANCHES branches of one of those, and returns how many. */
size_t pt_decoder_expand(const struct pt_decoder *decoder, uint32_t run,
			 struct dstrace_branch *branches);

/*
 * Counts the parts of @piece that do not depend on earlier pieces, which is usually most of it.
 * Between pieces, or with a decoder of its own. Returns 0 or -ENOMEM.
 */
int pt_decoder_count_ahead(struct pt_decoder *decoder, const struct pt_piece *piece,
			   const struct code_view *view, struct pt_counted counted[AHEAD_PARTS]);

/* Makes the tally complete. Returns 0 or -ENOMEM. */
int pt_decoder_flush(struct pt_decoder *decoder);

/* @decoder may be NULL. */
void pt_decoder_close(struct pt_decoder *decoder);

#endif
