// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Which packet comes next is unpredictable. So one round of the loop takes the short TNTs and PADs
 * of up to 16 bytes, and then a TIP or a timing packet if there is one, mostly without a branch.
 */
#include <immintrin.h>
#include <sys/param.h>

#include "pt/pt_queues.h"

#ifdef __x86_64__
#define wide __attribute__((target("avx2,bmi,bmi2,lzcnt,movbe,popcnt")))

#define WINDOW 32

/* Of short TNTs and PADs in a round. */
#define MOST_SHORTS 16

/* A round reads no further: it may take an excursion with a window between its packets. */
#define REACH (MOST_SHORTS + 9 + WINDOW + 9)

#define EXTENDED 0x02
#define LONG_TNT 0xa302
#define MTC	 0x59

/* How a packet changes the last address. */
struct form {
	_Alignas(8) uint8_t size;
	uint8_t replaced; /* low bits */
	uint8_t extend;	  /* high bits that copy the sign */
	uint8_t tip_size; /* what it adds to the queue of TIPs */
};

#define TIP_FORM(compression, ...) \
	[PACKET_TIP | (compression) << 5] = { __VA_ARGS__, sizeof(struct pt_tip) }
#define TIP_FORMS                                                                          \
	TIP_FORM(pt_ipc_update_16, 3, 16, 0), TIP_FORM(pt_ipc_update_32, 5, 32, 0),        \
		TIP_FORM(pt_ipc_sext_48, 7, 64, 16), TIP_FORM(pt_ipc_update_48, 7, 48, 0), \
		TIP_FORM(pt_ipc_full, 9, 64, 0)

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

static inline wide uint64_t next_ip(uint64_t last_ip, const struct form *form,
				    const uint8_t *packet)
{
	uint64_t payload = (int64_t)(load(packet + 1) << form->extend) >> form->extend;

	return last_ip ^ _bzhi_u64(last_ip ^ payload, form->replaced);
}

/* The bits of a short TNT lie between its highest one and bit 0. */
static inline wide __m256i masks_of(__m256i bytes)
{
	const __m128i by_low = _mm_setr_epi8(0, 0, 0, 0, 2, 2, 2, 2, 6, 6, 6, 6, 6, 6, 6, 6);
	const __m128i by_high = _mm_setr_epi8(0, 14, 30, 30, 62, 62, 62, 62, 126, 126, 126, 126,
					      126, 126, 126, 126);
	__m256i high = _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(0xf);

	return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(by_low), bytes) |
	       _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(by_high), high);
}

wide void queues_survey(struct survey *survey, const struct packets *packets, const uint8_t *end)
{
	size_t size = MIN((size_t)(end - packets->bytes), packets->size + REACH + WINDOW) & -WINDOW;
	const uint8_t *from = packets->bytes;

	for (size_t at = 0; at < size; at += WINDOW) {
		__m256i bytes = _mm256_loadu_si256((const __m256i *)(from + at));
		__m256i extended = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(EXTENDED));
		uint32_t others = _mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7) | extended);

		_mm256_storeu_si256((__m256i *)(survey->masks + at), masks_of(bytes));
		memcpy(survey->others + at / 8, &others, sizeof(others));
	}
	survey->size = size;
}

/* For at least 57 bytes from @at on. */
static inline uint64_t others_at(const struct survey *survey, size_t at)
{
	return load(survey->others + at / 8) >> at % 8;
}

/* Eight bytes, of which @masks leaves only short TNTs. */
static inline wide void put_shorts(struct queues *queues, const uint8_t *shorts, uint64_t masks)
{
	uint64_t mask = __builtin_bswap64(masks), but_last = mask & (mask + _blsi_u64(mask));
	uint32_t last = queues->place + tip_place(_mm_popcnt_u64(but_last), 0);
	uint32_t earliest = MAX(queues->earliest, last & -(uint32_t)(mask != 0));

	queues_put_bits(queues, _pext_u64(__builtin_bswap64(load(shorts)), mask),
			_mm_popcnt_u64(mask));
	queues->earliest = earliest;
}

static inline wide void take_shorts(struct queues *queues, const uint8_t *shorts,
				    const uint8_t *masks, size_t size)
{
	static const uint64_t ones[2 * MOST_SHORTS / 8] = { UINT64_MAX, UINT64_MAX };
	const uint8_t *wanted = (const uint8_t *)ones + MOST_SHORTS - size;
	uint64_t later = load(masks + 8) & load(wanted + 8);

	put_shorts(queues, shorts, load(masks) & load(wanted));
	if (__builtin_expect(later != 0, 0))
		put_shorts(queues, shorts + 8, later);
}

/* Up to a window of them. */
static inline wide size_t count_pads(const uint8_t *at)
{
	__m256i bytes = _mm256_loadu_si256((const __m256i *)at);

	return _tzcnt_u32(~_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256())));
}

/* These return how many bytes they have taken, which is 0 if the packets are of another kind. */

static inline wide size_t take_long_tnt(struct queues *queues, const uint8_t *at)
{
	uint64_t word = load(at), count = tnt_count(word >> 16);

	if ((uint16_t)word != LONG_TNT || !count)
		return 0;
	queues_put_bits(queues, _bzhi_u64(word >> 16, count), count);
	return sizeof(word);
}

static inline wide size_t take_excursion(struct queues *queues, const uint8_t *at,
					 uint64_t *last_ip)
{
	const struct form *away = &timed_forms[(*at & ~IP_PACKET_MASK) | PACKET_TIP], *back;
	const uint8_t *enable = at + away->size + count_pads(at + away->size);
	uint64_t outside = next_ip(*last_ip, away, at);

	back = &timed_forms[(*enable & ~IP_PACKET_MASK) | PACKET_TIP];
	if (!away->size || !back->size || (*enable & IP_PACKET_MASK) != PACKET_TIP_PGE)
		return 0;
	*last_ip = next_ip(outside, back, enable);
	queues_put_tip(queues, TIP_EXCURSION, *last_ip, outside);
	return enable + back->size - at;
}

/* Of two bytes. An OVF in the place of the second is erratum SKD007. */
static inline size_t take_cyc(const uint8_t *at)
{
	return (*at & 7) == 7 && !(at[1] & 1) && at[1] != EXTENDED ? 2 : 0;
}

wide void queues_fill(struct queues *queues, struct packets *packets, const struct survey *survey,
		      uint64_t *last_ip, bool timed)
{
	const struct form *forms = timed ? timed_forms : untimed_forms;
	const size_t limit = survey->size < REACH ? 0 : survey->size - REACH;
	const uint8_t *bytes = packets->bytes;
	struct queues local = *queues;
	size_t at = packets->end;
	uint64_t ip = *last_ip, others = others_at(survey, at);

	while (at < limit) {
		/* For the next round, which then need not wait for the load. */
		uint64_t ahead = others_at(survey, at);
		size_t shorts = _tzcnt_u64(others | 1 << MOST_SHORTS), size;
		const struct form *form;
		const uint8_t *packet;

		take_shorts(&local, bytes + at, survey->masks + at, shorts);
		at += shorts;
		packet = bytes + at;
		form = &forms[*packet];
		size = form->size;
		if (__builtin_expect(size != 0, 1)) {
			ip = next_ip(ip, form, packet);
			*local.tip =
				(struct pt_tip){ ip, 0, local.place + TIP_BRANCH, local.earliest };
			local.tip = (void *)((char *)local.tip + form->tip_size);
			others = ahead >> shorts >> size;
			at += size;
			continue;
		}
		if (*packet == EXTENDED)
			size = take_long_tnt(&local, packet);
		else if (!timed && (*packet & IP_PACKET_MASK) == PACKET_TIP_PGD)
			size = take_excursion(&local, packet, &ip);
		else if (!timed)
			size = take_cyc(packet);
		if (!size && (ahead >> shorts & 1))
			break;
		at += size;
		others = others_at(survey, at);
	}
	*queues = local;
	*last_ip = ip;
	packets->end = at;
}

/* AMD's first Zen takes a cycle for each bit of a PEXT, and more. */
bool queues_can_fill(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
	       !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
}
#else
void queues_survey(struct survey *survey, const struct packets *packets, const uint8_t *end)
{
	(void)survey, (void)packets, (void)end;
}

void queues_fill(struct queues *queues, struct packets *packets, const struct survey *survey,
		 uint64_t *last_ip, bool timed)
{
	(void)queues, (void)packets, (void)survey, (void)last_ip, (void)timed;
}

bool queues_can_fill(void)
{
	return false;
}
#endif
