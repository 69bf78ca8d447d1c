// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <emmintrin.h>

#include "pt/pt_packets.h"

#define SIEVE_SIZE 32

#define EXTENDED    0x02
#define OVF_BYTES   "\x02\xf3"
#define MNT_OPCODE  0x88
#define CYC_LONGEST 9

/* In the first byte after the opcode. */
#define BBP_SHORT_ITEMS 0x80
#define NAMES_FUP	0x80
#define TRIG_HAS_COUNT	0x40

#define TMA_RESERVED 0xfe00ff0000

/* Common kinds that own no FUP, and that refine() leaves as they are. */
#define PLAIN_KINDS                                                                                \
	(1ULL << PKT_TIP | 1ULL << PKT_PGE | 1ULL << PKT_PGD | 1ULL << PKT_FUP | 1ULL << PKT_PIP | \
	 1ULL << PKT_VMCS | 1ULL << PKT_TSC | 1ULL << PKT_MTC | 1ULL << PKT_CBR |                  \
	 1ULL << PKT_PSBEND)

struct packet_form {
	uint8_t kind;
	uint8_t size;
	bool owns_fup;
};

#define IP_FORMS(opcode, kind)                                                \
	[(opcode)] = { kind, 1 }, [(opcode) | 1 << 5] = { kind, 3 },          \
	[(opcode) | 2 << 5] = { kind, 5 }, [(opcode) | 3 << 5] = { kind, 7 }, \
	[(opcode) | 4 << 5] = { kind, 7 }, [(opcode) | 6 << 5] = { kind, 9 }

/* By the first byte, where that is neither of a short TNT nor of a CYC. */
static const struct packet_form short_forms[256] = {
	IP_FORMS(PACKET_TIP, PKT_TIP),	   IP_FORMS(PACKET_TIP_PGE, PKT_PGE),
	IP_FORMS(PACKET_TIP_PGD, PKT_PGD), IP_FORMS(PACKET_FUP, PKT_FUP),
	[0x00] = { PKT_PAD, 1 },	   [TSC_OPCODE] = { PKT_TSC, 8 },
	[0x59] = { PKT_MTC, 2 },	   [0x99] = { PKT_EXEC, 2 },
	[0xd9] = { PKT_TRIG, 3 },
};

/* By the byte after EXTENDED. */
static const struct packet_form extended_forms[256] = {
	[0x03] = { PKT_CBR, 4 },	  [0x12] = { PKT_PTW, 6 },
	[0x13] = { PKT_CFE, 4 },	  [0x22] = { PKT_PWRE, 4 },
	[0x23] = { PKT_PSBEND, 2 },	  [0x32] = { PKT_PTW, 10 },
	[0x33] = { PKT_BEP, 2 },	  [0x43] = { PKT_PIP, 8 },
	[0x53] = { PKT_EVD, 11 },	  [0x62] = { PKT_EXSTOP, 2 },
	[0x63] = { PKT_BBP, 3 },	  [0x73] = { PKT_TMA, 7 },
	[0x82] = { PKT_PSB, PSB_SIZE },	  [0x83] = { PKT_STOP, 2 },
	[0x92] = { PKT_PTW, 6, true },	  [0xa2] = { PKT_PWRX, 7 },
	[0xa3] = { PKT_TNT, 8 },	  [0xb2] = { PKT_PTW, 10, true },
	[0xb3] = { PKT_BEP, 2, true },	  [0xc2] = { PKT_MWAIT, 10 },
	[0xc3] = { PKT_MNT, 11 },	  [0xc8] = { PKT_VMCS, 7 },
	[0xe2] = { PKT_EXSTOP, 2, true }, [0xf3] = { PKT_OVF, 2 },
};

/*
 * Four bits for each of 8 words that has the pattern of a PSB. Each PSB covers 3 or more, however
 * it lies.
 */
static uint32_t sieve(const uint8_t *bytes __attribute__((unused)))
{
#ifdef __SSE2__
	const __m128i even = _mm_set1_epi16((short)0x8202), odd = _mm_set1_epi16(0x0282);
	__m128i low = _mm_loadu_si128((const __m128i *)bytes);
	__m128i high = _mm_loadu_si128((const __m128i *)bytes + 1);

	low = _mm_or_si128(_mm_cmpeq_epi32(low, even), _mm_cmpeq_epi32(low, odd));
	high = _mm_or_si128(_mm_cmpeq_epi32(high, even), _mm_cmpeq_epi32(high, odd));
	if (!_mm_movemask_epi8(_mm_or_si128(low, high)))
		return 0;
	return _mm_movemask_epi8(low) | (uint32_t)_mm_movemask_epi8(high) << 16;
#else
	return UINT32_MAX;
#endif
}

static size_t find_pattern(const uint8_t *bytes, size_t size)
{
	for (size_t block = 0; block < size; block += SIEVE_SIZE) {
		uint32_t words = size - block >= SIEVE_SIZE ? sieve(bytes + block) : UINT32_MAX;
		size_t word;

		if (!words)
			continue;
		/* Its first whole word is in this block. */
		word = block + __builtin_ctz(words);
		for (size_t at = word ? word - 3 : 0; at < block + SIEVE_SIZE && at < size; at++) {
			if (psb_begins(bytes + at, size - at))
				return at;
		}
	}
	return size;
}

size_t psb_first(const uint8_t *bytes, size_t size)
{
	size_t start = find_pattern(bytes, size), end;

	if (start == size)
		return size;
	/* The payload of the packet before may end in the same pattern. */
	for (end = start + PSB_SIZE; end + 2 <= size && !memcmp(bytes + end, PSB_BYTES, 2);)
		end += 2;
	return start + (end - start) % PSB_SIZE;
}

size_t psb_last(const uint8_t *bytes, size_t size)
{
	for (size_t end = size; end >= PSB_SIZE; end--) {
		/* A PSB that ended in the later half of these bytes would lie within them. */
		while (end >= SIEVE_SIZE && !sieve(bytes + end - SIEVE_SIZE))
			end -= SIEVE_SIZE - PSB_SIZE;
		if (psb_begins(bytes + end - PSB_SIZE, PSB_SIZE))
			return end - PSB_SIZE;
	}
	return size;
}

/* The first @size of @left bytes, but at most 8. */
static uint64_t load(const uint8_t *at, size_t size, size_t left)
{
	uint64_t value = 0;

	if (left >= sizeof(value)) {
		memcpy(&value, at, sizeof(value));
		return size < sizeof(value) ? value & ((1ULL << 8 * size) - 1) : value;
	}
	while (size--)
		value = value << 8 | at[size];
	return value;
}

/* Above @left if it is cut, and 0 if it is too long. */
static size_t cyc_size(const uint8_t *at, size_t left)
{
	size_t size = 1;

	for (bool more = *at & 4; more && size++ < left; more = at[size - 1] & 1) {
		if (size > CYC_LONGEST)
			return 0;
	}
	return size;
}

/* Settles what the opcode leaves open. */
static void refine(struct packet *packet, const uint8_t *at)
{
	uint8_t first = packet->payload;

	switch (packet->kind) {
	case PKT_PSB:
		packet->kind = psb_begins(at, PSB_SIZE) ? PKT_PSB : PKT_BAD;
		break;
	case PKT_TNT:
		packet->kind = tnt_count(packet->payload) ? PKT_TNT : PKT_BAD;
		break;
	case PKT_EXEC:
		if (first >> 5)
			packet->kind = first >> 5 == 1 ? PKT_TSX : PKT_BAD;
		break;
	case PKT_TMA:
		if (packet->payload & TMA_RESERVED) {
			packet->kind = PKT_CORRUPT_TMA;
			packet->size++;
		}
		break;
	case PKT_MNT:
		packet->kind = first == MNT_OPCODE ? PKT_MNT : PKT_BAD;
		break;
	case PKT_TRIG:
		packet->size += first & TRIG_HAS_COUNT ? 2 : 0;
		packet->owns_fup = first & NAMES_FUP;
		break;
	case PKT_CFE:
		packet->owns_fup = first & NAMES_FUP;
		break;
	default:
		break;
	}
}

static struct packet_form form_of(const uint8_t *at, size_t left, uint8_t item_size)
{
	size_t size;

	if (*at == EXTENDED)
		return left > 1 ? extended_forms[at[1]] : (struct packet_form){ PKT_BAD, 2, false };
	if (item_size && (*at & 7) == 4)
		return (struct packet_form){ PKT_BIP, item_size, false };
	if (*at && !(*at & 1))
		return (struct packet_form){ PKT_TNT, 1, false };
	if ((*at & 3) != 3)
		return short_forms[*at];
	/* By erratum SKD007, an OVF may take the place of all but the first byte of a CYC. */
	if ((*at & 4) && left > 2 && !memcmp(at + 1, OVF_BYTES, 2))
		return (struct packet_form){ PKT_PAD, 1, false };
	size = cyc_size(at, left);
	return (struct packet_form){ size ? PKT_CYC : PKT_BAD, size, false };
}

static __attribute__((noinline)) bool next_of_any_kind(struct packets *packets)
{
	const uint8_t *at = packets->bytes + packets->end;
	size_t left = packets->size - packets->end, opcode_size;
	struct packet *packet = &packets->packet;
	struct packet_form form;

	if (!left)
		return false;
	form = form_of(at, left, packets->item_size);
	if (form.size > left)
		return false;
	opcode_size = *at == EXTENDED ? 2 : 1;
	packet->kind = form.kind;
	packet->size = form.size;
	packet->compression = *at >> 5;
	packet->owns_fup = form.owns_fup;
	packet->payload = form.size > opcode_size ? load(at + opcode_size, form.size - opcode_size,
							 left - opcode_size)
						  : *at >> 1;
	refine(packet, at);
	packets->bad = packet->kind == PKT_BAD;
	if (packets->bad || packet->size > left)
		return false;
	packets->end += packet->size;
	if (packets->item_size || packet->kind == PKT_BBP)
		packets->item_size = packet_item_size(packet, packets->item_size);
	return true;
}

/* Most packets lie far from the end, and their opcode says all. Those take the short way. */
bool packets_next(struct packets *packets)
{
	const uint8_t *at = packets->bytes + packets->end;
	const struct packet_form *form;
	size_t opcode_size;

	if (packets->size - packets->end < PSB_SIZE || packets->item_size)
		return next_of_any_kind(packets);
	opcode_size = *at == EXTENDED ? 2 : 1;
	form = *at == EXTENDED ? &extended_forms[at[1]] : &short_forms[*at];
	if (!(PLAIN_KINDS >> form->kind & 1))
		return next_of_any_kind(packets);
	packets->packet = (struct packet){
		.kind = form->kind,
		.size = form->size,
		.compression = *at >> 5,
		.payload = load(at + opcode_size, form->size - opcode_size, sizeof(uint64_t)),
	};
	packets->bad = false;
	packets->end += form->size;
	return true;
}

uint8_t packet_item_size(const struct packet *packet, uint8_t before)
{
	switch (packet->kind) {
	case PKT_BBP:
		return packet->payload & BBP_SHORT_ITEMS ? 5 : 9;
	/* Only these can come within a block. An overflow may have taken its BEP. */
	case PKT_BIP:
	case PKT_PAD:
	case PKT_TSC:
	case PKT_TMA:
	case PKT_CORRUPT_TMA:
	case PKT_MTC:
	case PKT_CYC:
	case PKT_CBR:
	case PKT_MNT:
	case PKT_FUP:
	case PKT_EXSTOP:
	case PKT_PWRE:
	case PKT_PWRX:
	case PKT_TRIG:
		return before;
	default:
		return 0;
	}
}

uint64_t packet_address(const struct packet *packet, uint64_t last)
{
	switch (packet->compression) {
	case pt_ipc_update_16:
		return last >> 16 << 16 | packet->payload;
	case pt_ipc_update_32:
		return last >> 32 << 32 | packet->payload;
	case pt_ipc_update_48:
		return last >> 48 << 48 | packet->payload;
	case pt_ipc_sext_48:
		return (int64_t)(packet->payload << 16) >> 16;
	case pt_ipc_full:
		return packet->payload;
	default:
		return last;
	}
}
