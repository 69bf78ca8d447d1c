// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <endian.h>
#include <immintrin.h>
#include <string.h>

#include "pt/pt_segment.h"

#define EACH_BYTE 0x0101010101010101

/* The low five bits of the packets that have an address. */
#define IP_KIND 0x1f
#define TIP	0x0d
#define TIP_PGE 0x11
#define TIP_PGD 0x01
#define FUP	0x1d

#define PAD	 0x00
#define EXTENDED 0x02
#define MTC	 0x59
#define MODE	 0x99

/* After EXTENDED. */
#define CBR	 0x03
#define PSBEND	 0x23
#define PIP	 0x43
#define TMA	 0x73
#define LONG_TNT 0xa3
#define VMCS	 0xc8
#define OVF	 0xf3

#define PIP_NON_ROOT 1

/* Its two modes, PIP, VMCS and CBR. libipt has no room for many more. */
#define HEADER_EVENTS_MAX 5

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
	struct pt_segment *segment;
	const uint8_t *end;
	uint64_t tsc;
	bool may_align; /* a TSC has come, and no TMA since */
	bool enabled;
	bool in_header;
	unsigned int header_events;
	bool has_fup; /* or a mode: each waits for a later packet */
	bool has_mode;
	uint64_t fup;
	enum pt_exec_mode mode;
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

static bool is_flowing(const struct parser *parser)
{
	return parser->enabled && !parser->in_header && !parser->has_fup && !parser->has_mode;
}

/* NULL if the packet is cut. */
static const uint8_t *take(struct parser *parser, size_t size)
{
	const uint8_t *packet = parser->queues.at;

	if (size > (size_t)(parser->end - packet))
		return NULL;
	parser->queues.at += size;
	return packet;
}

/* @payload has a stop bit above the others. */
static bool parse_tnt(struct parser *parser, uint64_t payload)
{
	unsigned int count = 63 - __builtin_clzll(payload | 1);

	if (!count || !is_flowing(parser))
		return false;
	put_bits(&parser->queues, parser->segment->bits, payload ^ 1ULL << count, count);
	parser->queues.slack = count;
	return true;
}

static bool add_mode(struct parser *parser, uint64_t ip)
{
	parser->has_mode = false;
	return add_event(parser, (struct pt_event){
					 .type = ptev_exec_mode,
					 .ip_suppressed = !parser->enabled,
					 .status_update = parser->in_header,
					 .variant.exec_mode = { parser->mode, ip },
				 });
}

static bool parse_enable(struct parser *parser)
{
	uint64_t ip = parser->queues.last_ip;

	if (parser->enabled)
		return false;
	parser->enabled = true;
	return add_event(parser,
			 (struct pt_event){ .type = ptev_enabled, .variant.enabled.ip = ip }) &&
	       (!parser->has_mode || add_mode(parser, ip));
}

/* A TIP.PGD, or a TIP after a FUP. */
static bool parse_departure(struct parser *parser, bool disables, bool suppressed)
{
	struct pt_event event = { .ip_suppressed = suppressed };
	uint64_t ip = suppressed ? 0 : parser->queues.last_ip;

	if (!disables) {
		event.type = ptev_async_branch;
		event.variant.async_branch.from = parser->fup;
		event.variant.async_branch.to = ip;
	} else if (parser->has_fup) {
		event.type = ptev_async_disabled;
		event.variant.async_disabled.at = parser->fup;
		event.variant.async_disabled.ip = ip;
	} else {
		event.type = ptev_disabled;
		event.variant.disabled.ip = ip;
	}
	parser->enabled = !disables;
	parser->has_fup = false;
	return add_event(parser, event);
}

static bool parse_ip(struct parser *parser, uint8_t first)
{
	const struct ip_form *form = &ip_forms[(first & ~IP_KIND) | TIP];
	const uint8_t *packet = take(parser, form->size ? form->size : 1);
	struct queues *queues = &parser->queues;
	unsigned int kind = first & IP_KIND;

	if (!packet || (!form->size && first != TIP_PGD))
		return false;
	if (form->size)
		update_ip(queues, form, load(packet + 1, form->size - 1));
	if (kind == FUP) {
		if (parser->in_header ? parser->has_fup : !is_flowing(parser))
			return false;
		parser->has_fup = true;
		parser->fup = queues->last_ip;
		return true;
	}
	if (parser->in_header)
		return false;
	if (kind == TIP_PGE)
		return parse_enable(parser);
	if (!parser->enabled || parser->has_mode)
		return false;
	if (kind == TIP_PGD || parser->has_fup)
		return parse_departure(parser, kind == TIP_PGD, !form->size);
	*queues->tip++ = (struct pt_tip){ queues->last_ip, queues->position, queues->slack, 0 };
	return true;
}

static bool parse_mode(struct parser *parser)
{
	static const enum pt_exec_mode modes[] = { ptem_16bit, ptem_64bit, ptem_32bit };
	const uint8_t *packet = take(parser, 2);

	if (!packet)
		return false;
	parser->header_events += parser->in_header;
	/* That of transactions says nothing new in a PSB+. */
	if (packet[1] >> 5)
		return packet[1] >> 5 == 1 && parser->in_header;
	if (parser->has_mode || (packet[1] & 3) >= ARRAY_SIZE(modes))
		return false;
	parser->has_mode = true;
	parser->mode = modes[packet[1] & 3];
	return true;
}

/* A PSB+ needs a mode only while packets flow. */
static bool end_header(struct parser *parser)
{
	bool fits = parser->in_header && parser->header_events <= HEADER_EVENTS_MAX;

	parser->enabled = parser->has_fup;
	fits = fits && (parser->has_mode ? add_mode(parser, parser->fup) : !parser->enabled);
	parser->has_fup = parser->in_header = false;
	return fits;
}

/* A packet that changes no address, but that the CPU never defers a TIP past. */
static bool parse_status(struct parser *parser, size_t size, enum pt_event_type type)
{
	if (!take(parser, size))
		return false;
	parser->header_events += parser->in_header;
	if (parser->in_header || (!parser->enabled && !parser->has_mode))
		return true;
	return is_flowing(parser) && add_event(parser, (struct pt_event){ .type = type });
}

/* It is a bad packet without a TSC of its own, or with a reserved bit, as by erratum SKZ84. */
static bool parse_tma(struct parser *parser)
{
	const uint8_t *packet = take(parser, 7);
	bool fits = packet && parser->may_align && !packet[4] && !(packet[6] & 0xfe);

	parser->segment->finely_timed = true;
	parser->may_align = false;
	return fits;
}

static bool parse_extended(struct parser *parser)
{
	const uint8_t *packet = parser->queues.at;

	switch (parser->end - packet > 1 ? packet[1] : 0) {
	case LONG_TNT:
		return take(parser, 8) && parse_tnt(parser, load(packet + 2, 6));
	case PSBEND:
		return take(parser, 2) && end_header(parser);
	case CBR:
		/* A ratio of 0 makes it a bad packet. */
		return parse_status(parser, 4, ptev_cbr) && packet[2];
	case PIP:
		return parse_status(parser, 8, ptev_paging) && !(packet[2] & PIP_NON_ROOT);
	case VMCS:
		return parser->in_header && parse_status(parser, 7, ptev_vmcs);
	case TMA:
		return parse_tma(parser);
	default:
		return false;
	}
}

static bool parse_cyc(struct parser *parser)
{
	const uint8_t *first = take(parser, 1), *byte = first;

	parser->segment->finely_timed = true;
	for (bool more = *first & 4; more; more = *byte & 1) {
		byte = take(parser, 1);
		if (!byte || byte - first > 7)
			return false;
	}
	/* By erratum SKD007, an overflow may cut it short. */
	return *byte != EXTENDED || parser->queues.at == parser->end || *parser->queues.at != OVF;
}

static bool parse_packet(struct parser *parser)
{
	const uint8_t *packet = parser->queues.at;
	unsigned int kind = *packet & IP_KIND;

	switch (*packet) {
	case PAD:
		return take(parser, 1);
	case EXTENDED:
		return parse_extended(parser);
	case MODE:
		return parse_mode(parser);
	case MTC:
		parser->segment->finely_timed = true;
		return take(parser, 2);
	case TSC_OPCODE:
		if (!take(parser, 8))
			return false;
		parser->segment->finely_timed |= parser->enabled && !parser->in_header;
		parser->tsc = load(packet + 1, 7);
		parser->may_align = true;
		return true;
	default:
		if (!(*packet & 1))
			return take(parser, 1) && parse_tnt(parser, *packet >> 1);
		if (*packet & 2)
			return parse_cyc(parser);
		return (kind == TIP || kind == TIP_PGE || kind == TIP_PGD || kind == FUP) &&
		       parse_ip(parser, *packet);
	}
}

bool segment_parse(struct pt_segment *segment, const struct pt_piece *piece, bool enabled)
{
	bool quickly = can_parse_quickly(), at_psb = psb_begins(piece->bytes, piece->size);
	struct parser parser = {
		.queues.at = piece->bytes + (at_psb ? PSB_SIZE : 0),
		.queues.tip = segment->tips,
		.queues.last_ip = at_psb ? 0 : piece->context.last_ip,
		.segment = segment,
		.end = piece->bytes + piece->size,
		.tsc = at_psb ? 0 : piece->context.tsc,
		.enabled = enabled,
		.in_header = at_psb,
	};

	segment->events.count = 0;
	segment->header_size = 0;
	segment->finely_timed = !at_psb && piece->context.ctc_bits;
	if (piece->size > SEGMENT_MAX)
		return false;
	while (parser.queues.at < parser.end) {
		bool was_in_header = parser.in_header;

		if (quickly && is_flowing(&parser))
			parse_quickly(&parser.queues, segment->bits, parser.end);
		if (parser.queues.at < parser.end && !parse_packet(&parser))
			return false;
		if (was_in_header && !parser.in_header && parser.enabled)
			segment->header_size = parser.queues.at - piece->bytes;
	}
	return !parser.in_header && !parser.has_fup && !parser.has_mode &&
	       add_event(&parser, (struct pt_event){ .type = ptev_tick });
}
