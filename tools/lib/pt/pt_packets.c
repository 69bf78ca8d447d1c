// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <emmintrin.h>

#include "pt/pt_packets.h"

#define SIEVE_SIZE 32

/* Whether any of 8 words has the pattern of a PSB. Each PSB covers 3 or more, however it lies. */
static bool may_touch_psb(const uint8_t *bytes __attribute__((unused)))
{
#ifdef __SSE2__
	const __m128i even = _mm_set1_epi16((short)0x8202), odd = _mm_set1_epi16(0x0282);
	__m128i low = _mm_loadu_si128((const __m128i *)bytes);
	__m128i high = _mm_loadu_si128((const __m128i *)bytes + 1);

	low = _mm_or_si128(_mm_cmpeq_epi32(low, even), _mm_cmpeq_epi32(low, odd));
	high = _mm_or_si128(_mm_cmpeq_epi32(high, even), _mm_cmpeq_epi32(high, odd));
	return _mm_movemask_epi8(_mm_or_si128(low, high));
#else
	return true;
#endif
}

static size_t find_pattern(const uint8_t *bytes, size_t size)
{
	for (size_t block = 0; block < size; block += SIEVE_SIZE) {
		if (size - block >= SIEVE_SIZE && !may_touch_psb(bytes + block))
			continue;
		/* Its first whole word is in this block. */
		for (size_t at = block ? block - 3 : 0; at < block + SIEVE_SIZE && at < size;
		     at++) {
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
	for (end = start; end + 2 <= size && !memcmp(bytes + end, PSB_BYTES, 2);)
		end += 2;
	return start + (end - start) % PSB_SIZE;
}

size_t psb_last(const uint8_t *bytes, size_t size)
{
	for (size_t end = size; end >= PSB_SIZE; end--) {
		/* A PSB that ended in the later half of these bytes would lie within them. */
		while (end >= SIEVE_SIZE && !may_touch_psb(bytes + end - SIEVE_SIZE))
			end -= SIEVE_SIZE - PSB_SIZE;
		if (psb_begins(bytes + end - PSB_SIZE, PSB_SIZE))
			return end - PSB_SIZE;
	}
	return size;
}

bool packets_open(struct packets *packets, const uint8_t *bytes, size_t size)
{
	struct pt_config config = {
		.size = sizeof(config),
		.begin = (uint8_t *)bytes,
		.end = (uint8_t *)bytes + size,
	};

	*packets = (struct packets){ .decoder = pt_pkt_alloc_decoder(&config) };
	if (packets->decoder)
		pt_pkt_sync_set(packets->decoder, 0);
	return packets->decoder;
}

bool packets_next(struct packets *packets)
{
	int size = pt_pkt_next(packets->decoder, &packets->packet, sizeof(packets->packet));

	if (size > 0)
		packets->end += size;
	else
		packets->bad = size != -pte_eos;
	return size > 0;
}

void packets_close(struct packets *packets)
{
	pt_pkt_free_decoder(packets->decoder);
}
