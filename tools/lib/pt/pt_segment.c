// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <endian.h>
#include <immintrin.h>
#include <string.h>

#include "pt/pt_segment.h"

#define EACH_BYTE 0x0101010101010101

#define EXTENDED 0x02
#define LONG_TNT 0xa3
#define TIP	 PACKET_TIP

/* How a packet changes the last address. */
struct ip_form {
	uint64_t replaced;
	uint8_t size;	/* of the packet; 0 if it has no address */
	uint8_t extend; /* high bits that copy the sign */
};

/* By a TIP's first byte, so that no other packet has a size. */
static const struct ip_form ip_forms[256] = {
	[TIP | 1 << 5] = { 0xffff, 3, 0 },	[TIP | 2 << 5] = { 0xffffffff, 5, 0 },
	[TIP | 3 << 5] = { UINT64_MAX, 7, 16 }, [TIP | 4 << 5] = { 0xffffffffffff, 7, 0 },
	[TIP | 6 << 5] = { UINT64_MAX, 9, 0 },
};

/* What TNT and TIP packets change. */
struct queues {
	const uint8_t *at;
	struct pt_tip *tip;
	uint64_t last_ip;
	uint64_t recent; /* the latest bits */
	uint32_t position;
	uint32_t slack;
};

struct parser {
	struct queues queues;
	struct binder binder;
	struct pt_segment *segment;
	uint64_t tsc;
};

static inline uint64_t load(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	return value;
}

static inline void put_bits(struct queues *queues, uint8_t *buffer, uint64_t bits,
			    unsigned int count)
{
	uint64_t word;

	queues->recent = queues->recent << count | bits;
	word = htobe64(queues->recent << (-(queues->position % 8 + count) & 63));
	memcpy(buffer + queues->position / 8, &word, sizeof(word));
	queues->position += count;
}

static inline void update_ip(struct queues *queues, const struct ip_form *form, uint64_t payload)
{
	payload = (int64_t)(payload << form->extend) >> form->extend;
	queues->last_ip ^= (queues->last_ip ^ payload) & form->replaced;
}

#ifdef __x86_64__
/* Compilers like to turn ?: into a branch, which packets would make unpredictable. */
static inline uint64_t pick(uint64_t mask, uint64_t if_set, uint64_t if_clear)
{
	return if_clear ^ ((if_set ^ if_clear) & mask);
}

/*
 * Each round takes a long TNT, or up to eight short ones and PADs, and then a TIP if
 * there is one, without a branch. It stops at other packets, and near @end.
 */
static __attribute__((target("bmi,bmi2,lzcnt,popcnt"))) void
parse_quickly(struct queues *result, uint8_t *buffer, const uint8_t *end)
{
	struct queues queues = *result;

	while (end - queues.at > 2 * (ptrdiff_t)sizeof(uint64_t)) {
		uint64_t word = load(queues.at, 8), twos = word ^ EXTENDED * EACH_BYTE;
		uint64_t others = (word | ((twos - EACH_BYTE) & ~twos) >> 7) & EACH_BYTE;
		uint64_t is_long = -(uint64_t)((uint16_t)word == (LONG_TNT << 8 | EXTENDED));
		uint64_t size = _tzcnt_u64(others) / 8 | (is_long & 8), shorts, mask, bits, count;
		const struct ip_form *form = &ip_forms[queues.at[size]];
		uint64_t long_count = 63 - _lzcnt_u64(word >> 16);

		/* A long TNT with no bits, with or without its stop bit, is a bad packet. */
		if (!(size | form->size) || (word & ~(1ULL << 16)) == (LONG_TNT << 8 | EXTENDED))
			break;
		/* The bits of a short TNT lie between its highest one and bit 0. */
		shorts = __builtin_bswap64(word & (others - 1) & ~others);
		mask = shorts >> 1 & 0x7f * EACH_BYTE;
		mask |= mask >> 1 & 0x7f * EACH_BYTE;
		mask |= mask >> 2 & 0x3f * EACH_BYTE;
		mask |= mask >> 4 & 0x0f * EACH_BYTE;
		mask &= ~EACH_BYTE;
		count = _mm_popcnt_u64(mask) | (is_long & long_count);
		bits = _pext_u64(shorts, mask) | _bzhi_u64(word >> 16, is_long & long_count);
		put_bits(&queues, buffer, bits, count);
		mask = _tzcnt_u64(~(mask >> (_tzcnt_u64(mask) & 63))) | (is_long & long_count);
		queues.slack = pick(-(uint64_t)!count, queues.slack, mask);

		update_ip(&queues, form, load(queues.at + size + 1, 8));
		*queues.tip = (struct pt_tip){ queues.last_ip, queues.position, queues.slack, 0 };
		queues.tip += form->size != 0;
		queues.at += size + form->size;
	}
	*result = queues;
}

/* AMD's first Zen takes a cycle for each bit of a PEXT, and more. */
static bool can_parse_quickly(void)
{
	return __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam17h");
}
#else
#define can_parse_quickly()		   false
#define parse_quickly(result, buffer, end) ((void)0)
#endif

static bool add_event(struct parser *parser, struct pt_event event)
{
	struct queues *queues = &parser->queues;

	event.tsc = parser->tsc;
	event.has_tsc = true;
	*queues->tip++ = (struct pt_tip){ .position = queues->position, .is_event = true };
	queues->slack = 0;
	return array_add(&parser->segment->events, event);
}

static bool add_mode(struct parser *parser, const struct statement *statement)
{
	bool is_status = statement->kind == SAYS_STATUS;
	struct pt_event event = {
		.type = ptev_exec_mode,
		.ip_suppressed = is_status && !statement->has_source,
		.status_update = is_status,
		.variant.exec_mode = { statement->bits == 64   ? ptem_64bit
				       : statement->bits == 32 ? ptem_32bit
							       : ptem_16bit,
				       is_status ? statement->source : statement->target },
	};

	return !statement->bits || add_event(parser, event);
}

static bool add_branch(struct parser *parser, const struct statement *statement)
{
	struct pt_event event = { .type = ptev_async_branch,
				  .variant.async_branch = { statement->source,
							    statement->target } };
	struct queues *queues = &parser->queues;

	if (statement->has_source)
		return add_event(parser, event);
	*queues->tip++ = (struct pt_tip){ statement->target, queues->position,
					  statement->bits ? 0 : queues->slack, 0 };
	return true;
}

static bool add_disable(struct parser *parser, const struct statement *statement)
{
	struct pt_event event = { .type = ptev_disabled, .ip_suppressed = !statement->has_target };

	if (statement->has_source) {
		event.type = ptev_async_disabled;
		event.variant.async_disabled.at = statement->source;
		event.variant.async_disabled.ip = statement->target;
	} else {
		event.variant.disabled.ip = statement->target;
	}
	return add_event(parser, event);
}

static void take_time(struct parser *parser, const struct packet *packet)
{
	if (packet->kind == PKT_TSC)
		parser->tsc = packet->payload;
	/* The CPU defers no TIP past a CBR. */
	if (packet->kind == PKT_CBR)
		parser->queues.slack = 0;
	else if (packet->kind != PKT_TSC || parser->binder.flow == FLOW_ON)
		parser->segment->finely_timed = true;
}

/* False if it is one for libipt. */
static bool take_statement(struct parser *parser, const struct statement *statement)
{
	struct queues *queues = &parser->queues;

	if (statement->foreign || statement->aborts)
		return false;
	switch (statement->kind) {
	case SAYS_TIME:
		take_time(parser, &parser->binder.packets.packet);
		return true;
	case SAYS_PSB:
		parser->tsc = 0;
		return true;
	case SAYS_STATUS:
		parser->segment->header_size =
			statement->has_source ? parser->binder.packets.end : 0;
		return add_mode(parser, statement);
	case SAYS_BITS:
		queues->slack = tnt_count(statement->payload);
		put_bits(queues, parser->segment->bits, statement->payload ^ 1ULL << queues->slack,
			 queues->slack);
		return true;
	case SAYS_BRANCH:
		return add_branch(parser, statement) && add_mode(parser, statement);
	case SAYS_DISABLE:
		return add_disable(parser, statement);
	case SAYS_ENABLE:
		return add_event(parser,
				 (struct pt_event){ .type = ptev_enabled,
						    .variant.enabled.ip = statement->target }) &&
		       add_mode(parser, statement);
	case SAYS_PAGING:
		return parser->binder.flow != FLOW_ON ||
		       add_event(parser, (struct pt_event){ .type = ptev_paging });
	default:
		return false;
	}
}

static void take_branches(struct parser *parser)
{
	struct packets *packets = &parser->binder.packets;
	struct queues *queues = &parser->queues;

	queues->at = packets->bytes + packets->end;
	queues->last_ip = parser->binder.last_ip;
	parse_quickly(queues, parser->segment->bits, packets->bytes + packets->size);
	packets->end = queues->at - packets->bytes;
	parser->binder.last_ip = queues->last_ip;
}

bool segment_parse(struct pt_segment *segment, const struct pt_hardware *hardware,
		   const struct pt_piece *piece, const struct pt_state *state)
{
	struct parser parser = { .queues.tip = segment->tips,
				 .segment = segment,
				 .tsc = piece->context.tsc };
	struct binder *binder = &parser.binder;
	bool quickly = can_parse_quickly();
	struct statement statement;

	segment->events.count = 0;
	segment->header_size = 0;
	segment->finely_timed = !psb_begins(piece->bytes, piece->size) && piece->context.ctc_bits;
	if (piece->size > SEGMENT_MAX)
		return false;
	binder_begin(binder, hardware, piece, state);
	while (binder_next(binder, &statement)) {
		if (!take_statement(&parser, &statement))
			return false;
		if (quickly && binder->flow == FLOW_ON && binder_is_idle(binder))
			take_branches(&parser);
	}
	return !binder->packets.bad && binder->flow != FLOW_HEADER &&
	       add_event(&parser, (struct pt_event){ .type = ptev_tick });
}
