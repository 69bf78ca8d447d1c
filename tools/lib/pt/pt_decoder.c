// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>

#include "pt/pt_decoder.h"
#include "pt/pt_pass.h"

struct pt_decoder {
	struct pt_pass_shared shared;
	struct code *code;
	struct blocks *blocks;
	bool numbers_runs;
	struct pt_run_list listed;

	struct pt_state *state;
	struct pt_piece rest;
	size_t trusted; /* the end of it that no failed span has reached into */
	bool counting;
	bool in_flow;

	/* How much of what the last span gave has gone into batches. */
	size_t stretches_given;
	size_t runs_given;
	size_t branches_given;

	struct pt_pass passes[AHEAD_PARTS]; /* all but the first only count ahead */
};

static void fill_batch(struct pt_decoder *decoder, struct pt_batch *batch)
{
	const size_t most = PT_BATCH_BRANCHES - RUN_BRANCHES;
	const struct pt_pass *pass = decoder->passes;

	for (; decoder->stretches_given < pass->stretches.count; decoder->stretches_given++) {
		const struct pt_stretch *stretch = &pass->stretches.at[decoder->stretches_given];

		if (decoder->listed.count ||
		    (batch->count && (batch->tsc != stretch->tsc || decoder->numbers_runs)))
			return;
		batch->tsc = stretch->tsc;
		if (decoder->numbers_runs) {
			decoder->listed.numbers = pass->log + decoder->runs_given;
			decoder->listed.count = stretch->runs_end - decoder->runs_given;
			decoder->runs_given = stretch->runs_end;
		}
		while (decoder->runs_given < stretch->runs_end) {
			if (batch->count > most)
				return;
			batch->count +=
				runs_expand(decoder->shared.runs, pass->log[decoder->runs_given++],
					    batch->branches + batch->count);
		}
		while (decoder->branches_given < stretch->branches_end) {
			if (batch->count > most)
				return;
			batch->branches[batch->count++] =
				pass->branches.at[decoder->branches_given++];
		}
	}
}

/* No pass may be under way. Returns 0 or -ENOMEM. */
static int flush_if_full(struct pt_decoder *decoder)
{
	struct runs *runs = decoder->shared.runs;

	return runs && runs_are_full(runs) ? pt_decoder_flush(decoder) : 0;
}

/* Of the span at the start of the rest. It leaves the size that it has tried in the span. */
static enum pass_status try_span(struct pt_decoder *decoder)
{
	struct pt_pass_shared *shared = &decoder->shared;
	struct span_request request = { .state = decoder->state };
	struct pt_pass *pass = decoder->passes;
	struct pt_walk *walk = &pass->walk;
	enum pass_status status;

	decoder->stretches_given = decoder->runs_given = decoder->branches_given = 0;
	request.wanted = decoder->rest.size <= decoder->trusted ? SPAN_WANTED : 0;
	if (!pass_parse(pass, shared, &decoder->rest, request))
		return PASS_FAILED;
	if (flush_if_full(decoder))
		return PASS_NO_MEMORY;
	status = pass_begin(pass, shared, decoder->counting);
	while (status == PASS_WALKS) {
		pt_walk_on(&walk, 1, shared->runs);
		status = pass_resume(pass, shared);
	}
	if (status == PASS_DONE) {
		*decoder->state = pass->state;
		pt_piece_take(&decoder->rest, pass->span.size);
	}
	return status;
}

/* Decodes a span, or starts libipt on a segment, or only finds that a span has a bad segment. */
static int go_on(struct pt_decoder *decoder)
{
	enum pass_status status = decoder->shared.runs ? try_span(decoder) : PASS_FAILED;
	size_t size, tried = decoder->passes->span.size;
	struct pt_piece segment;

	if (status != PASS_FAILED)
		return status == PASS_DONE ? 0 : -ENOMEM;
	size = segment_size(&decoder->rest);
	if (tried > size && decoder->rest.size <= decoder->trusted) {
		decoder->trusted = decoder->rest.size - tried;
		return 0;
	}
	segment = pt_piece_take(&decoder->rest, size);
	decoder->in_flow = true;
	return pt_flow_begin(decoder->shared.flow, decoder->state, &segment, &decoder->shared.view);
}

int pt_decoder_next(struct pt_decoder *decoder, struct pt_batch *batch)
{
	decoder->listed.count = 0;
	for (;;) {
		int result = decoder->in_flow ? pt_flow_next(decoder->shared.flow, batch) : 0;

		if (result)
			return result;
		decoder->in_flow = false;
		pt_batch_clear(batch);
		fill_batch(decoder, batch);
		if (batch->count || decoder->listed.count || !decoder->rest.size)
			return batch->count || decoder->listed.count;
		result = go_on(decoder);
		if (result)
			return result;
	}
}

void pt_decoder_begin(struct pt_decoder *decoder, struct pt_state *state,
		      const struct pt_piece *piece, const struct code_view *view, bool counting)
{
	decoder->state = state;
	decoder->rest = *piece;
	decoder->trusted = piece->size;
	decoder->shared.view = code_simplify_view(decoder->code, view);
	decoder->counting = counting;
}

struct pt_run_list pt_decoder_runs(const struct pt_decoder *decoder)
{
	return decoder->listed;
}

size_t pt_decoder_expand(const struct pt_decoder *decoder, uint32_t run,
			 struct dstrace_branch *branches)
{
	return runs_expand(decoder->shared.runs, run, branches);
}

int pt_decoder_count_ahead(struct pt_decoder *decoder, const struct pt_piece *piece,
			   const struct code_view *view, struct pt_counted counted[AHEAD_PARTS])
{
	decoder->shared.view = code_simplify_view(decoder->code, view);
	if (!decoder->shared.runs) {
		memset(counted, 0, AHEAD_PARTS * sizeof(*counted));
		return 0;
	}
	return flush_if_full(decoder)
		       ?: pt_count_ahead(&decoder->shared, decoder->passes, piece, counted);
}

int pt_decoder_flush(struct pt_decoder *decoder)
{
	struct pt_pass_shared *shared = &decoder->shared;

	decoder->listed.era++;
	return !shared->runs || runs_drain(shared->runs, shared->tally) ? 0 : -ENOMEM;
}

struct pt_decoder *pt_decoder_open(const struct pt_decoder_options *options)
{
	struct pt_decoder *decoder = calloc(1, sizeof(*decoder));
	struct pt_pass_shared *shared;

	if (!decoder)
		return NULL;
	shared = &decoder->shared;
	shared->hardware = options->hardware;
	shared->tally = options->tally;
	shared->timed = options->timed;
	decoder->code = options->code;
	decoder->numbers_runs = options->numbers_runs;
	decoder->blocks = blocks_open(options->code);
	shared->flow = pt_flow_open(options->hardware, decoder->blocks);
	if (!options->libipt_only)
		shared->runs = runs_open(decoder->blocks);
	if (decoder->blocks && shared->flow && (shared->runs || options->libipt_only))
		return decoder;
	pt_decoder_close(decoder);
	return NULL;
}

void pt_decoder_share(struct pt_decoder *decoder, struct block_pool *pool)
{
	blocks_share(decoder->blocks, pool);
}

void pt_decoder_close(struct pt_decoder *decoder)
{
	if (!decoder)
		return;
	runs_close(decoder->shared.runs);
	pt_flow_close(decoder->shared.flow);
	free(decoder->blocks);
	for (size_t i = 0; i < AHEAD_PARTS; i++)
		pass_release(&decoder->passes[i]);
	free(decoder);
}
