// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_span.h"

#define IDLE_HEADERS 4

/* A PSB+. */
struct header {
	const uint8_t *bytes;
	size_t size;
};

struct parser {
	struct queues queues;
	struct binder binder;
	const struct span_request *request;
	struct pt_span *span;
	const uint8_t *end; /* of the piece */
	uint64_t tsc;
	bool quickly;

	/* As the events so far leave them. */
	bool enabled;
	uint8_t bits;

	/* The last that changed nothing. Without times in them, the next is likely one of these. */
	struct header idle[IDLE_HEADERS];
	size_t idle_count;
};

/* Returns it to be filled in, or NULL if there is no memory. */
static struct pt_event *add_event(struct parser *parser, enum pt_event_type type)
{
	static const struct span_event blank = { .event.has_tsc = true };
	struct queues *queues = &parser->queues;
	struct span_event *added;

	if (!array_add(&parser->span->events, blank))
		return NULL;
	added = &parser->span->events.at[parser->span->events.count - 1];
	added->tip = queues->tip;
	added->after_excursion = queues->has_excursion;
	parser->span->has_excursions |= queues->has_excursion;
	added->event.type = type;
	added->event.tsc = type == ptev_tick ? 0 : parser->tsc;
	queues_put_tip(queues, TIP_EVENT, 0, 0);
	return &added->event;
}

static bool add_mode(struct parser *parser, const struct statement *statement)
{
	bool is_status = statement->kind == SAYS_STATUS;
	struct pt_event *event;

	if (!statement->bits)
		return true;
	if (parser->bits != statement->bits)
		parser->idle_count = 0;
	parser->bits = statement->bits;
	event = add_event(parser, ptev_exec_mode);
	if (!event)
		return false;
	event->ip_suppressed = is_status && !statement->has_source;
	event->status_update = is_status;
	event->variant.exec_mode.mode = statement->bits == 64	? ptem_64bit
					: statement->bits == 32 ? ptem_32bit
								: ptem_16bit;
	event->variant.exec_mode.ip = is_status ? statement->source : statement->target;
	return true;
}

static bool add_branch(struct parser *parser, const struct statement *statement)
{
	struct queues *queues = &parser->queues;
	struct pt_event *event;

	if (!statement->has_source) {
		queues_put_tip(queues, TIP_BRANCH, statement->target, 0);
		if (statement->bits)
			queues->tip[-1].earliest = queues->place;
		return true;
	}
	event = add_event(parser, ptev_async_branch);
	if (event) {
		event->variant.async_branch.from = statement->source;
		event->variant.async_branch.to = statement->target;
	}
	return event;
}

static bool add_disable(struct parser *parser, const struct statement *statement)
{
	struct pt_event *event =
		add_event(parser, statement->has_source ? ptev_async_disabled : ptev_disabled);

	if (!event)
		return false;
	event->ip_suppressed = !statement->has_target;
	if (statement->has_source) {
		event->variant.async_disabled.at = statement->source;
		event->variant.async_disabled.ip = statement->target;
	} else {
		event->variant.disabled.ip = statement->target;
	}
	return true;
}

/* With the event before it, this may make an excursion. */
static bool add_enable(struct parser *parser, const struct statement *statement)
{
	size_t count = parser->span->events.count;
	struct pt_event *event = count ? &parser->span->events.at[count - 1].event : NULL;

	if (event && event->type == ptev_disabled && !event->ip_suppressed && !parser->enabled &&
	    !parser->request->timed && !statement->bits) {
		parser->span->events.count--;
		parser->queues.tip--;
		queues_put_tip(&parser->queues, TIP_EXCURSION, statement->target,
			       event->variant.disabled.ip);
		return true;
	}
	event = add_event(parser, ptev_enabled);
	if (event)
		event->variant.enabled.ip = statement->target;
	return event && add_mode(parser, statement);
}

static void note_idle_header(struct parser *parser)
{
	const struct packets *packets = &parser->binder.packets;

	if (!parser->binder.looked_ahead)
		parser->idle[parser->idle_count++ % IDLE_HEADERS] =
			(struct header){ packets->bytes, packets->end };
}

/* If one of the idle headers comes next in @packets, it moves past that. */
static bool skip_idle_header(const struct parser *parser, struct packets *packets)
{
	for (size_t i = 0; !parser->enabled && i < parser->idle_count && i < IDLE_HEADERS; i++) {
		const struct header *header = &parser->idle[i];

		if (header->size <= packets->size - packets->end &&
		    !memcmp(packets->bytes + packets->end, header->bytes, header->size)) {
			packets->end += header->size;
			return true;
		}
	}
	return false;
}

/* Of the segments at @bytes that have only such a header and PADs. Real CPUs write long rows. */
static size_t idle_size(const struct parser *parser, const uint8_t *bytes)
{
	struct packets packets = packets_in(bytes, parser->end - bytes);
	size_t size = 0;

	while (skip_idle_header(parser, &packets)) {
		packets_skip_pads(&packets);
		if (!psb_is_first(bytes + packets.end, packets.size - packets.end))
			break;
		size = packets.end;
	}
	return size;
}

static bool take_status(struct parser *parser, const struct statement *statement)
{
	if (!parser->span->size) {
		parser->span->header_size = statement->has_source ? parser->binder.packets.end : 0;
		if (!statement->has_source && parser->request->needs_header)
			return false;
	}
	/* Most of those that come while no packets flow change nothing. */
	if (!statement->has_source && !parser->enabled && statement->bits == parser->bits &&
	    !parser->request->timed) {
		note_idle_header(parser);
		return true;
	}
	return add_mode(parser, statement);
}

static bool take_time(struct parser *parser, const struct packet *packet)
{
	/* The CPU defers no TIP past a CBR. */
	if (packet->kind == PKT_CBR) {
		queues_end_deferral(&parser->queues);
		return !parser->request->timed || parser->binder.flow != FLOW_OFF ||
		       add_event(parser, ptev_cbr);
	}
	if (packet->kind == PKT_TSC)
		parser->tsc = packet->payload;
	return !parser->request->timed ||
	       (packet->kind == PKT_TSC && parser->binder.flow != FLOW_ON);
}

/* These return false if the segment is one for libipt. */

static bool take_statement(struct parser *parser, const struct statement *statement)
{
	if (statement->foreign || statement->aborts)
		return false;
	switch (statement->kind) {
	case SAYS_TIME:
		return take_time(parser, &parser->binder.packets.packet);
	case SAYS_PSB:
		parser->tsc = 0;
		return true;
	case SAYS_STATUS:
		return take_status(parser, statement);
	case SAYS_BITS:
		queues_put_bits(&parser->queues,
				statement->payload ^ 1ULL << tnt_count(statement->payload),
				tnt_count(statement->payload));
		return true;
	case SAYS_BRANCH:
		return add_branch(parser, statement) && add_mode(parser, statement);
	case SAYS_DISABLE:
		return add_disable(parser, statement);
	case SAYS_ENABLE:
		return add_enable(parser, statement);
	case SAYS_PAGING:
		return (!parser->enabled && !parser->request->timed) ||
		       add_event(parser, ptev_paging);
	default:
		return false;
	}
}

static bool parse_segment(struct parser *parser, const struct pt_piece *segment)
{
	struct binder *binder = &parser->binder;
	struct statement statement;

	binder_begin(binder, parser->request->hardware, segment, parser->enabled, parser->bits);
	if (parser->quickly)
		queues_survey(&parser->span->survey, &binder->packets, parser->end);
	if (skip_idle_header(parser, &binder->packets))
		binder->last_ip = 0;
	while (binder_next(binder, &statement)) {
		if (!take_statement(parser, &statement))
			return false;
		if (binder->flow != FLOW_HEADER)
			parser->enabled = binder->flow == FLOW_ON;
		if (parser->quickly && binder->flow == FLOW_ON && binder_is_idle(binder))
			queues_fill(&parser->queues, &binder->packets, &parser->span->survey,
				    &binder->last_ip, parser->request->timed);
		if (binder->packets.end > segment->size)
			return false;
	}
	return !binder->packets.bad && binder->flow != FLOW_HEADER;
}

/* Leaves the size of the span before the segment that fails. */
static bool parse_segments(struct pt_span *span, const struct pt_piece *piece,
			   const struct span_request *request, size_t wanted)
{
	struct parser parser = {
		.queues = { .bits = span->bits, .tip = span->tips + 1 },
		.request = request,
		.span = span,
		.end = piece->bytes + piece->size,
		.tsc = piece->context.tsc,
		.quickly = queues_can_fill(),
		.enabled = request->state->enabled,
		.bits = pt_state_bits(request->state),
	};
	struct pt_piece segment = *piece;

	span->has_excursions = false;
	span->size = span->header_size = span->events.count = 0;
	do {
		/* The branches before a PSB+ do not have its time. */
		if (request->timed && span->size && !add_event(&parser, ptev_tick))
			return false;
		segment.bytes = piece->bytes + span->size;
		segment.size = piece->size - span->size;
		segment.size = segment_size(&segment);
		if (span->size && span->size + segment.size > SPAN_MAX)
			break;
		if (segment.size > SPAN_MAX || !parse_segment(&parser, &segment))
			return false;
		span->size += segment.size;
		span->size += idle_size(&parser, piece->bytes + span->size);
	} while (span->size < wanted && span->size < piece->size);
	return add_event(&parser, ptev_tick);
}

/* Whether any byte of its PSB+ looks like a FUP, which is quicker to find than whether one is. */
static bool may_have_address(const struct pt_piece *piece)
{
	for (size_t i = PSB_SIZE;
	     i + 1 < piece->size && memcmp(piece->bytes + i, PSBEND_BYTES, 2) != 0; i++) {
		if ((piece->bytes[i] & IP_PACKET_MASK) == PACKET_FUP)
			return true;
	}
	return false;
}

/* After a gap: nothing is left to tell of it, and the event that starts packets will end it. */
static bool gap_is_behind(const struct pt_state *state)
{
	return !state->enabled && state->loss_told;
}

/* Within a segment, the time may have moved since the last branch of the piece before. */
static bool can_begin(const struct pt_piece *piece, const struct span_request *request)
{
	const struct pt_state *state = request->state;

	if (state->damaged || state->in_guest || (state->lost && !gap_is_behind(state)))
		return false;
	if (psb_begins(piece->bytes, piece->size))
		return !request->needs_header || may_have_address(piece);
	return !request->needs_header &&
	       !(request->timed &&
		 (piece->context.ctc_bits || (state->enabled && state->tsc != piece->context.tsc)));
}

size_t segment_size(const struct pt_piece *piece)
{
	size_t skipped = psb_begins(piece->bytes, piece->size) ? PSB_SIZE : 0;

	return skipped + psb_first(piece->bytes + skipped, piece->size - skipped);
}

bool span_parse(struct pt_span *span, const struct pt_piece *piece,
		const struct span_request *request)
{
	/* To parse the good segments again is simpler than to take back the bad one. */
	if (can_begin(piece, request) &&
	    (parse_segments(span, piece, request, request->wanted) ||
	     (span->size && parse_segments(span, piece, request, span->size))))
		return true;
	span->size = segment_size(piece);
	return false;
}
