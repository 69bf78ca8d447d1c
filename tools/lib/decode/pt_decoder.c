// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>

#include "decode/pt_decoder.h"
#include "decode/pt_walk.h"

#define LOG_SIZE (1 << 18)

/* Some runs of the log, and then the branches on the way to an event. */
struct stretch {
	uint64_t tsc;
	size_t runs_end;
	size_t branches_end;
};

struct pt_decoder {
	struct pt_decoder_options options;
	struct blocks *blocks;
	struct pt_flow *flow;
	struct runs *runs;

	struct pt_state *state;
	struct pt_piece rest;
	struct code_view view;
	bool counting;
	bool in_flow;

	/* What the last segment gave, and how much of it has gone into batches. */
	ARRAY(struct stretch) stretches;
	ARRAY(struct dstrace_branch) branches;
	size_t stretches_given;
	size_t runs_given;
	size_t branches_given;

	struct pt_batch scratch;
	struct pt_segment segment;
	uint32_t log[LOG_SIZE];
};

static struct pt_piece take_segment(struct pt_piece *rest)
{
	size_t skipped = psb_begins(rest->bytes, rest->size) ? PSB_SIZE : 0;
	struct pt_piece segment = *rest;

	segment.size = skipped + psb_first(rest->bytes + skipped, rest->size - skipped);
	rest->bytes += segment.size;
	rest->size -= segment.size;
	return segment;
}

static bool take_event(struct pt_decoder *decoder, struct pt_state *state,
		       const struct pt_event *event, size_t runs_end)
{
	struct pt_batch *batch = &decoder->scratch;
	struct stretch stretch = { .runs_end = runs_end };

	if (!pt_flow_take_event(decoder->flow, state, &decoder->view, event, batch))
		return false;
	for (size_t i = 0; i < batch->count; i++) {
		if (!array_add(&decoder->branches, batch->branches[i]))
			return false;
	}
	stretch.tsc = batch->tsc;
	stretch.branches_end = decoder->branches.count;
	return array_add(&decoder->stretches, stretch);
}

static void forget_segment(struct pt_decoder *decoder)
{
	decoder->stretches.count = decoder->branches.count = 0;
	decoder->stretches_given = decoder->runs_given = decoder->branches_given = 0;
}

/* Of the segment that has been parsed. False, with nothing changed, if it is one for libipt. */
static bool walk_segment(struct pt_decoder *decoder)
{
	const struct pt_segment *segment = &decoder->segment;
	struct pt_state state = *decoder->state;
	struct pt_walk walk = {
		.runs = decoder->runs,
		.bits = segment->bits,
		.tip = segment->tips,
		.log = decoder->log,
		.log_end = decoder->log + LOG_SIZE,
		.weight = decoder->counting,
	};

	for (size_t i = 0; i < segment->events.count; i++, walk.tip++) {
		if (pt_walk_to_event(&walk, &state, &decoder->view) &&
		    take_event(decoder, &state, &segment->events.at[i], walk.log - decoder->log))
			continue;
		while (walk.log > decoder->log)
			runs_index(decoder->runs)->runs[*--walk.log].count -= walk.weight;
		forget_segment(decoder);
		return false;
	}
	*decoder->state = state;
	return true;
}

static bool parse(struct pt_decoder *decoder, const struct pt_piece *segment)
{
	const struct pt_state *state = decoder->state;

	return decoder->runs && !state->lost && !state->damaged &&
	       segment_parse(&decoder->segment, segment, state->enabled) &&
	       !(decoder->options.timed && decoder->segment.finely_timed);
}

/* Returns 1, 0 if the parsed segment is one for libipt, or -ENOMEM. */
static int decode_quickly(struct pt_decoder *decoder)
{
	bool added;

	forget_segment(decoder);
	if (runs_are_full(decoder->runs) && pt_decoder_flush(decoder))
		return -ENOMEM;
	if (!walk_segment(decoder))
		return 0;
	if (!decoder->counting)
		return 1;
	added = tally_add(decoder->options.tally, decoder->view.space, decoder->branches.at,
			  decoder->branches.count, 1);
	forget_segment(decoder);
	return added ? 1 : -ENOMEM;
}

static void fill_batch(struct pt_decoder *decoder, struct pt_batch *batch)
{
	const size_t most = PT_BATCH_BRANCHES - RUN_BRANCHES;

	for (; decoder->stretches_given < decoder->stretches.count; decoder->stretches_given++) {
		const struct stretch *stretch = &decoder->stretches.at[decoder->stretches_given];

		if (batch->count && batch->tsc != stretch->tsc)
			return;
		batch->tsc = stretch->tsc;
		while (decoder->runs_given < stretch->runs_end) {
			if (batch->count > most)
				return;
			batch->count +=
				runs_expand(decoder->runs, decoder->log[decoder->runs_given++],
					    batch->branches + batch->count);
		}
		while (decoder->branches_given < stretch->branches_end) {
			if (batch->count > most)
				return;
			batch->branches[batch->count++] =
				decoder->branches.at[decoder->branches_given++];
		}
	}
}

static int begin_segment(struct pt_decoder *decoder)
{
	struct pt_piece segment = take_segment(&decoder->rest);
	int result = parse(decoder, &segment) ? decode_quickly(decoder) : 0;

	if (result)
		return result < 0 ? result : 0;
	decoder->in_flow = true;
	return pt_flow_begin(decoder->flow, decoder->state, &segment, &decoder->view);
}

int pt_decoder_next(struct pt_decoder *decoder, struct pt_batch *batch)
{
	for (;;) {
		int result = decoder->in_flow ? pt_flow_next(decoder->flow, batch) : 0;

		if (result)
			return result;
		decoder->in_flow = false;
		pt_batch_clear(batch);
		fill_batch(decoder, batch);
		if (batch->count || !decoder->rest.size)
			return batch->count > 0;
		result = begin_segment(decoder);
		if (result)
			return result;
	}
}

void pt_decoder_begin(struct pt_decoder *decoder, struct pt_state *state,
		      const struct pt_piece *piece, const struct code_view *view, bool counting)
{
	decoder->state = state;
	decoder->rest = *piece;
	decoder->view = *view;
	decoder->counting = counting;
}

int pt_decoder_count_ahead(struct pt_decoder *decoder, const struct pt_piece *piece,
			   const struct code_view *view, struct pt_counted *counted)
{
	int result = 0;

	*counted = (struct pt_counted){ 0 };
	pt_decoder_begin(decoder, &counted->state, piece, view, true);
	while (decoder->rest.size && result >= 0 && (result || !counted->end)) {
		struct pt_piece segment = take_segment(&decoder->rest);
		size_t offset = segment.bytes - piece->bytes;
		bool usable = psb_begins(segment.bytes, segment.size) && parse(decoder, &segment) &&
			      (counted->end || decoder->segment.header_size);

		result = usable ? decode_quickly(decoder) : 0;
		if (result > 0 && !counted->end)
			counted->start = offset + decoder->segment.header_size;
		if (result > 0)
			counted->end = offset + segment.size;
	}
	decoder->rest.size = 0;
	return result < 0 ? result : 0;
}

int pt_decoder_flush(struct pt_decoder *decoder)
{
	return !decoder->runs || runs_drain(decoder->runs, decoder->options.tally) ? 0 : -ENOMEM;
}

struct pt_decoder *pt_decoder_open(const struct pt_decoder_options *options)
{
	struct pt_decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder)
		return NULL;
	decoder->options = *options;
	decoder->blocks = blocks_open(options->code);
	decoder->flow = pt_flow_open(options->hardware, decoder->blocks);
	if (!options->libipt_only)
		decoder->runs = runs_open(decoder->blocks);
	if (decoder->blocks && decoder->flow && (decoder->runs || options->libipt_only))
		return decoder;
	pt_decoder_close(decoder);
	return NULL;
}

void pt_decoder_close(struct pt_decoder *decoder)
{
	if (!decoder)
		return;
	runs_close(decoder->runs);
	pt_flow_close(decoder->flow);
	free(decoder->blocks);
	free(decoder->stretches.at);
	free(decoder->branches.at);
	free(decoder->segment.events.at);
	free(decoder);
}
