// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>

#include "pt/pt_decoder.h"
#include "pt/pt_pass.h"
#include "pt/pt_unrolled.h"

struct pt_decoder {
	struct code *code;
	struct blocks *blocks;
	bool numbers_runs;
	struct pt_run_list listed;

	struct pt_state *state;
	struct pt_piece rest;
	size_t trusted; /* the end of it that no failed span has reached into */
	bool counting;
	bool in_flow;

	size_t stretches_given; /* of the last span, in batches */
	struct pt_pass pass;
	struct unrolled unrolled;
};

/* Takes what fits off the start of @stretch. */
static void take_from(struct pt_decoder *decoder, struct pt_stretch *stretch,
		      struct pt_batch *batch)
{
	const struct pt_pass *pass = &decoder->pass;
	size_t taken = stretch->run_count;

	if (decoder->numbers_runs) {
		decoder->listed.numbers = stretch->runs;
		decoder->listed.count = taken;
	} else {
		taken = unroll(&decoder->unrolled, pass->runs, stretch->runs, taken, batch);
	}
	stretch->runs += taken;
	stretch->run_count -= taken;
	for (; !stretch->run_count && stretch->branch_count && batch->count < PT_BATCH_BRANCHES;
	     stretch->branch_count--)
		batch->branches[batch->count++] = pass->branches.at[stretch->first_branch++];
}

static void fill_batch(struct pt_decoder *decoder, struct pt_batch *batch)
{
	const struct pt_pass *pass = &decoder->pass;

	for (; decoder->stretches_given < pass->stretches.count; decoder->stretches_given++) {
		struct pt_stretch *stretch = &pass->stretches.at[decoder->stretches_given];

		if (decoder->listed.count ||
		    (batch->count && (batch->tsc != stretch->tsc || decoder->numbers_runs)))
			return;
		batch->tsc = stretch->tsc;
		take_from(decoder, stretch, batch);
		if (stretch->run_count || stretch->branch_count)
			return;
	}
}

/* Of the span at the start of @rest. It leaves the size that it has tried in the span. */
static enum pass_status try_span(struct pt_decoder *decoder, const struct pt_piece *rest,
				 struct span_request request, bool counting)
{
	decoder->stretches_given = 0;
	if (runs_are_full(decoder->pass.runs) && pt_decoder_flush(decoder))
		return PASS_NO_MEMORY;
	return pass_decode(&decoder->pass, rest, request, counting);
}

/* Decodes a span, or starts libipt on a segment, or only finds that a span has a bad segment. */
static int go_on(struct pt_decoder *decoder)
{
	struct span_request request = {
		.state = decoder->state,
		.wanted = decoder->rest.size <= decoder->trusted ? SPAN_WANTED : 0,
	};
	enum pass_status status = PASS_FAILED;
	struct pt_piece segment;
	size_t size, tried;

	if (decoder->pass.runs)
		status = try_span(decoder, &decoder->rest, request, decoder->counting);
	tried = decoder->pass.span.size;
	if (status == PASS_DONE) {
		*decoder->state = decoder->pass.state;
		pt_piece_take(&decoder->rest, tried);
	}
	if (status != PASS_FAILED)
		return status == PASS_DONE ? 0 : -ENOMEM;
	size = segment_size(&decoder->rest);
	if (tried > size && decoder->rest.size <= decoder->trusted) {
		decoder->trusted = decoder->rest.size - tried;
		return 0;
	}
	segment = pt_piece_take(&decoder->rest, size);
	decoder->in_flow = true;
	return pt_flow_begin(decoder->pass.flow, decoder->state, &segment, &decoder->pass.view);
}

int pt_decoder_next(struct pt_decoder *decoder, struct pt_batch *batch)
{
	decoder->listed.count = 0;
	for (;;) {
		int result = decoder->in_flow ? pt_flow_next(decoder->pass.flow, batch) : 0;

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
	decoder->pass.view = code_simplify_view(decoder->code, view);
	decoder->counting = counting;
}

struct pt_run_list pt_decoder_runs(const struct pt_decoder *decoder)
{
	return decoder->listed;
}

size_t pt_decoder_expand(const struct pt_decoder *decoder, uint32_t run,
			 struct dstrace_branch *branches)
{
	return runs_expand(decoder->pass.runs, run, branches);
}

int pt_decoder_count_ahead(struct pt_decoder *decoder, const struct pt_piece *piece,
			   const struct code_view *view, struct pt_counted counted[AHEAD_PARTS])
{
	const struct pt_span *span = &decoder->pass.span;
	struct pt_counted *part = memset(counted, 0, AHEAD_PARTS * sizeof(*counted));
	struct pt_piece rest = *piece;

	decoder->pass.view = code_simplify_view(decoder->code, view);
	while (decoder->pass.runs && rest.size && part < counted + AHEAD_PARTS) {
		struct span_request request = { .state = &part->state,
						.wanted = SPAN_WANTED,
						.needs_header = !part->end };
		enum pass_status status = try_span(decoder, &rest, request, true);
		size_t offset = pt_piece_take(&rest, span->size).bytes - piece->bytes;

		if (status == PASS_NO_MEMORY)
			return -ENOMEM;
		if (status == PASS_FAILED) {
			part += part->end != 0;
			continue;
		}
		if (!part->end)
			part->start = offset + span->header_size;
		part->end = offset + span->size;
		part->state = decoder->pass.state;
	}
	return 0;
}

int pt_decoder_flush(struct pt_decoder *decoder)
{
	struct pt_pass *pass = &decoder->pass;

	decoder->listed.era++;
	unrolled_forget(&decoder->unrolled);
	return !pass->runs || runs_drain(pass->runs, pass->tally) ? 0 : -ENOMEM;
}

struct pt_decoder *pt_decoder_open(const struct pt_decoder_options *options)
{
	struct pt_decoder *decoder = calloc(1, sizeof(*decoder));
	struct pt_pass *pass;

	if (!decoder)
		return NULL;
	pass = &decoder->pass;
	pass->hardware = options->hardware;
	pass->tally = options->tally;
	pass->timed = options->timed;
	decoder->code = options->code;
	decoder->numbers_runs = options->numbers_runs;
	decoder->blocks = blocks_open(options->code);
	pass->flow = pt_flow_open(options->hardware, decoder->blocks);
	if (!options->libipt_only)
		pass->runs = runs_open(decoder->blocks);
	if (decoder->blocks && pass->flow && (pass->runs || options->libipt_only))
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
	runs_close(decoder->pass.runs);
	pt_flow_close(decoder->pass.flow);
	free(decoder->blocks);
	pass_release(&decoder->pass);
	free(decoder);
}
