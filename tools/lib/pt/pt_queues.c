// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Which packet comes next is unpredictable. So one round of the loop takes the short TNTs and PADs
 * of up to 24 bytes, and then a TIP or a timing packet if there is one, mostly without a branch.
 */
#include <immintrin.h>

#include "pt/pt_queues.h"

#ifdef __x86_64__
#define wide __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

#define WINDOW 32

/* A round reads no further: it may take an excursion with a window between its packets. */
#define REACH (2 * (WINDOW + 9))

/* Of short TNTs and PADs in a round. With a TIP, that leaves as many of two windows for the next.
 */
#define MOST_SHORTS 24

#define EXTENDED 0x02
#define LONG_TNT 0xa302
#define MTC	 0x59

/* How a packet changes the last address. */
struct form {
	uint64_t replaced;
	uint8_t size;
	uint8_t extend;	  /* high bits that copy the sign */
	uint8_t tip_size; /* what it adds to the queue of TIPs */
};

#define TIP_FORM(compression, ...) \
	[PACKET_TIP | (compression) << 5] = { __VA_ARGS__, sizeof(struct pt_tip) }
#define TIP_FORMS                                                                               \
	TIP_FORM(pt_ipc_update_16, 0xffff, 3, 0), TIP_FORM(pt_ipc_update_32, 0xffffffff, 5, 0), \
		TIP_FORM(pt_ipc_sext_48, UINT64_MAX, 7, 16),                                    \
		TIP_FORM(pt_ipc_update_48, 0xffffffffffff, 7, 0),                               \
		TIP_FORM(pt_ipc_full, UINT64_MAX, 9, 0)

/* The CYCs of one byte, from @n on. */
#define CYC_1(n)  [(n) << 3 | 3] = { .size = 1 }
#define CYC_4(n)  CYC_1(n), CYC_1((n) + 1), CYC_1((n) + 2), CYC_1((n) + 3)
#define CYC_16(n) CYC_4(n), CYC_4((n) + 4), CYC_4((n) + 8), CYC_4((n) + 12)

/* By a packet's first byte. Others have no size. */
static const struct form timed_forms[256] = { TIP_FORMS };
static const struct form untimed_forms[256] = { TIP_FORMS, [MTC] = { .size = 2 }, CYC_16(0),
						CYC_16(16) };

static inline uint64_t load(const uint8_t *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline uint64_t next_ip(uint64_t last_ip, const struct form *form, const uint8_t *packet)
{
	uint64_t payload = (int64_t)(load(packet + 1) << form->extend) >> form->extend;

	return last_ip ^ ((last_ip ^ payload) & form->replaced);
}

/* These have a bit for each byte of the window. */

static inline wide uint32_t all_but_pads(const uint8_t *at)
{
	__m256i bytes = _mm256_loadu_si256((const __m256i *)at);

	return ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

static inline wide uint32_t other_opcodes(const uint8_t *at)
{
	__m256i bytes = _mm256_loadu_si256((const __m256i *)at);

	return _mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7) |
				    _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(EXTENDED)));
}

static inline wide uint64_t scan_ahead(const uint8_t *at)
{
	return other_opcodes(at) | (uint64_t)other_opcodes(at + WINDOW) << WINDOW;
}

/* The bits of a short TNT lie between its highest one and bit 0. This is for eight bytes. */
static inline wide uint64_t mask_of_bits(uint64_t shorts)
{
	const __m128i by_low = _mm_setr_epi8(0, 0, 0, 0, 2, 2, 2, 2, 6, 6, 6, 6, 6, 6, 6, 6);
	const __m128i by_high = _mm_setr_epi8(0, 14, 30, 30, 62, 62, 62, 62, 126, 126, 126, 126,
					      126, 126, 126, 126);
	__m128i bytes = _mm_cvtsi64_si128(shorts);
	__m128i high = _mm_srli_epi16(bytes, 4) & _mm_set1_epi8(0xf);

	return _mm_cvtsi128_si64(_mm_shuffle_epi8(by_low, bytes) | _mm_shuffle_epi8(by_high, high));
}

/* Up to eight short TNTs and PADs. */
static inline wide void put_shorts(struct queues *queues, uint64_t word)
{
	uint64_t shorts = __builtin_bswap64(word), mask = mask_of_bits(shorts);
	uint32_t last_bits = _tzcnt_u64(~(mask >> (_tzcnt_u64(mask) & 63)));

	queues_put_bits(queues, _pext_u64(shorts, mask), _mm_popcnt_u64(mask));
	/* Without a TNT, the slack stays. */
	queues->slack = (queues->slack & -(uint32_t)!mask) | last_bits;
}

/* @size is below WINDOW. */
static inline wide void take_shorts(struct queues *queues, const uint8_t *at, uint32_t size)
{
	uint64_t left = all_but_pads(at) | 1U << size;

	do {
		uint32_t start = _tzcnt_u64(left);

		put_shorts(queues, _bzhi_u64(load(at + start), 8 * (size - start)));
		left = _bzhi_u64(left & UINT64_MAX << 8 << start, size);
	} while (__builtin_expect(left != 0, 0));
}

/* These return how many bytes they have taken, which is 0 if the packets are of another kind. */

static inline wide size_t take_long_tnt(struct queues *queues, const uint8_t *at)
{
	uint64_t word = load(at), count = tnt_count(word >> 16);

	if ((uint16_t)word != LONG_TNT || !count)
		return 0;
	queues_put_bits(queues, _bzhi_u64(word >> 16, count), count);
	queues->slack = count;
	return sizeof(word);
}

static inline wide size_t take_excursion(struct queues *queues, const uint8_t *at,
					 uint64_t *last_ip)
{
	const struct form *away = &timed_forms[(*at & ~IP_PACKET_MASK) | PACKET_TIP], *back;
	const uint8_t *enable = at + away->size + _tzcnt_u32(all_but_pads(at + away->size));
	uint64_t outside = next_ip(*last_ip, away, at);

	back = &timed_forms[(*enable & ~IP_PACKET_MASK) | PACKET_TIP];
	if (!away->size || !back->size || (*enable & IP_PACKET_MASK) != PACKET_TIP_PGE)
		return 0;
	*last_ip = next_ip(outside, back, enable);
	queues_put_excursion(queues, outside, *last_ip);
	return enable + back->size - at;
}

/* Of two bytes. An OVF in the place of the second is erratum SKD007. */
static inline size_t take_cyc(const uint8_t *at)
{
	return (*at & 7) == 7 && !(at[1] & 1) && at[1] != EXTENDED ? 2 : 0;
}

wide void queues_fill(struct queues *queues, struct packets *packets, const uint8_t *end,
		      uint64_t *last_ip, bool timed)
{
	const struct form *forms = timed ? timed_forms : untimed_forms;
	const uint8_t *at = packets->bytes + packets->end;
	struct queues local = *queues;
	uint64_t ip = *last_ip, others = end - at >= WINDOW ? other_opcodes(at) : 0;

	while (end - at >= REACH) {
		/* This takes long, so each round uses what the one before has found. */
		uint64_t ahead = scan_ahead(at);
		size_t shorts = _tzcnt_u64(others | 1U << MOST_SHORTS), size;
		const struct form *form = &forms[at[shorts]];

		take_shorts(&local, at, shorts);
		at += shorts;
		size = form->size;
		if (__builtin_expect(size != 0, 1)) {
			ip = next_ip(ip, form, at);
			*local.tip =
				(struct pt_tip){ ip, 0, local.position, local.slack, TIP_BRANCH };
			local.tip = (void *)((char *)local.tip + form->tip_size);
		} else if (*at == EXTENDED || (*at & 1)) {
			if (*at == EXTENDED)
				size = take_long_tnt(&local, at);
			else if (!timed)
				size = (*at & IP_PACKET_MASK) == PACKET_TIP_PGD
					       ? take_excursion(&local, at, &ip)
					       : take_cyc(at);
			if (!size)
				break;
		}
		at += size;
		if (__builtin_expect(shorts + size < 2 * WINDOW - MOST_SHORTS, 1))
			others = ahead >> (shorts + size);
		else
			others = end - at >= WINDOW ? other_opcodes(at) : 0;
	}
	*queues = local;
	*last_ip = ip;
	packets->end = at - packets->bytes;
}

/* AMD's first Zen takes a cycle for each bit of a PEXT, and more. */
bool queues_can_fill(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
	       !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
}
#else
void queues_fill(struct queues *queues, struct packets *packets, const uint8_t *end,
		 uint64_t *last_ip, bool timed)
{
	(void)queues, (void)packets, (void)end, (void)last_ip, (void)timed;
}

bool queues_can_fill(void)
{
	return false;
}
#endif
