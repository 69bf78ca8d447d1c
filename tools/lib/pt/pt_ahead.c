// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>

#include "pt/pt_ahead.h"
#include "pt/pt_pass.h"

_Static_assert(AHEAD_PARTS <= WALKS_MAX, "all parts walk together");

struct part {
	struct pt_pass *pass;
	struct pt_counted *counted;
	const uint8_t *base; /* of the piece */
	size_t offset;	     /* of the span in it */
	struct pt_piece rest;
};

/* Cuts about one in @parts of @rest off, up to a PSB. */
static struct pt_piece take_share(struct pt_piece *rest, size_t parts)
{
	size_t size = rest->size / parts;

	/* In the middle of a PSB, the search could go wrong. */
	while (size < rest->size && memchr(PSB_BYTES, rest->bytes[size], 2))
		size++;
	return pt_piece_take(rest, size + psb_first(rest->bytes + size, rest->size - size));
}

static enum pass_status begin_span(struct part *part, struct pt_pass_shared *shared)
{
	struct span_request request = { .state = &part->counted->state,
					.wanted = SPAN_WANTED,
					.needs_header = !part->counted->end };
	bool parsed = pass_parse(part->pass, shared, &part->rest, request);

	part->offset = pt_piece_take(&part->rest, part->pass->span.size).bytes - part->base;
	return parsed ? pass_begin(part->pass, shared, true) : PASS_FAILED;
}

static void keep_span(struct part *part)
{
	if (!part->counted->end)
		part->counted->start = part->offset + part->pass->span.header_size;
	part->counted->end = part->offset + part->pass->span.size;
	part->counted->state = part->pass->state;
}

/* From span to span, until one needs a walk or the part is over. */
static enum pass_status advance(struct part *part, struct pt_pass_shared *shared,
				enum pass_status status)
{
	while (status == PASS_DONE || (status == PASS_FAILED && !part->counted->end)) {
		if (status == PASS_DONE)
			keep_span(part);
		if (!part->rest.size)
			break;
		status = begin_span(part, shared);
	}
	return status;
}

int pt_count_ahead(struct pt_pass_shared *shared, struct pt_pass *passes,
		   const struct pt_piece *piece, struct pt_counted counted[AHEAD_PARTS])
{
	struct pt_walk *walks[AHEAD_PARTS];
	struct part parts[AHEAD_PARTS];
	struct pt_piece rest = *piece;
	enum pass_status status;
	size_t count = 0;

	for (size_t i = 0; i < AHEAD_PARTS; i++) {
		counted[i] = (struct pt_counted){ 0 };
		parts[count] = (struct part){ &passes[i], &counted[i], piece->bytes,
					      .rest = take_share(&rest, AHEAD_PARTS - i) };
		status = advance(&parts[count], shared, PASS_FAILED);
		if (status == PASS_NO_MEMORY)
			return -ENOMEM;
		if (status == PASS_WALKS)
			walks[count++] = &passes[i].walk;
	}
	while (count) {
		size_t stopped = pt_walk_on(walks, count, shared->runs);
		struct part *part = &parts[stopped];

		status = advance(part, shared, pass_resume(part->pass, shared));
		if (status == PASS_NO_MEMORY)
			return -ENOMEM;
		if (status != PASS_WALKS) {
			*part = parts[--count];
			walks[stopped] = walks[count];
		}
	}
	return 0;
}
