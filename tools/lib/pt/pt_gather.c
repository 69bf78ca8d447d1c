// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * This has to keep up with the traced program, which writes an event every few cycles. So where the
 * CPU can, it looks at the kinds of 64 events at once, and then only at the calls, returns and
 * indirect branches among them.
 */
#include <immintrin.h>
#include <sys/param.h>

#include "emu/journal.h"
#include "pt/pt_gather.h"
#include "pt/pt_state.h"

#define BLOCK 64

static inline uint64_t return_address(uint64_t call, uint64_t start)
{
	unsigned int distance = event_distance(call);

	return start + MIN(distance, distance - PREFIXED_CALL);
}

static inline bool same_address(uint64_t a, uint64_t b)
{
	return !((a ^ b) << (64 - TAG_SHIFT));
}

/* Returns the new count. */
static inline uint32_t add_bits(uint64_t *words, uint32_t count, uint64_t bits, unsigned int more)
{
	words[count / 64] |= bits << count % 64;
	words[count / 64 + 1] = bits >> 1 >> (63 - count % 64);
	return count + more;
}

static void take_one(struct journal_walk *walk, struct gathered *to, uint64_t event)
{
	enum event_kind kind = event_kind(event);
	bool taken = kind == EVENT_TAKEN;

	if (kind == EVENT_CALL || kind == EVENT_INDIRECT_CALL) {
		walk->returns[(uint8_t)++walk->top] = return_address(event, walk->ip);
		walk->floor = MAX(walk->floor, walk->top - PT_RETURN_STACK);
	} else if (kind == EVENT_RETURN) {
		taken = walk->top > walk->floor &&
			same_address(walk->returns[(uint8_t)walk->top--], event);
		to->ends_with_return = !taken;
	}
	to->bit_count = add_bits(to->bits, to->bit_count, taken << event_not_taken(event),
				 event_not_taken(event) + taken);
	if (kind == EVENT_INDIRECT_JUMP || kind == EVENT_INDIRECT_CALL) {
		to->targets[to->target_count] = event;
		to->positions[to->target_count++] = to->bit_count;
	}
	walk->branches += kind != EVENT_PASS;
	walk->ip = event_address(event);
}

#ifdef __x86_64__
#define wide __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* The first three have a bit for each event, and the others a byte. */
struct block_kinds {
	uint64_t high, middle, low; /* the bits of enum event_kind */
	uint64_t bits[BLOCK / 8];   /* for TNT, if the stack foretells each return */
	uint64_t masks[BLOCK / 8];  /* which of those there are */
};

/* The top 7 bits of 8 events, in an order that tags_of() mends. */
static inline wide __m256i load_tags(const uint64_t *events)
{
	__m256 first = _mm256_loadu_ps((const float *)events);
	__m256 second = _mm256_loadu_ps((const float *)(events + 4));

	return _mm256_srli_epi32((__m256i)_mm256_shuffle_ps(first, second, 0xdd), 25);
}

/* A byte for each of 32 events: its kind, whether it is 32-bit, and its branches not taken. */
static inline wide __m256i tags_of(const uint64_t *events)
{
	__m128i order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
	__m256i tags = _mm256_packus_epi16(
		_mm256_packus_epi32(load_tags(events), load_tags(events + 8)),
		_mm256_packus_epi32(load_tags(events + 16), load_tags(events + 24)));

	return _mm256_shuffle_epi8(_mm256_permute4x64_epi64(tags, 0xd8),
				   _mm256_broadcastsi128_si256(order));
}

static inline wide uint64_t bit_of_each(__m256i tags, int bit)
{
	return (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(tags, 7 - bit));
}

static inline wide void sort_half(struct block_kinds *kinds, const uint64_t *events, size_t first)
{
	__m256i tags = tags_of(events + first), kind = tags & _mm256_set1_epi8(0x70);
	__m256i after = _mm256_shuffle_epi8(_mm256_set1_epi64x(0x8040201008040201), tags);
	__m256i bits = after & (_mm256_cmpeq_epi8(kind, _mm256_set1_epi8(EVENT_TAKEN << 4)) |
				_mm256_cmpeq_epi8(kind, _mm256_set1_epi8(EVENT_RETURN << 4)));

	kinds->high |= bit_of_each(tags, 6) << first;
	kinds->middle |= bit_of_each(tags, 5) << first;
	kinds->low |= bit_of_each(tags, 4) << first;
	_mm256_storeu_si256((__m256i *)&kinds->bits[first / 8], bits);
	_mm256_storeu_si256((__m256i *)&kinds->masks[first / 8],
			    bits | _mm256_sub_epi8(after, _mm256_set1_epi8(1)));
}

/* Returns the index of the first return that the stack does not foretell, or else @count. */
static inline wide size_t follow_calls(struct journal_walk *walk, const uint64_t *events,
				       uint64_t calls, uint64_t returns, size_t count)
{
	int64_t top = walk->top, floor = walk->floor;

	for (uint64_t left = _bzhi_u64(calls | returns, count); left; left = _blsr_u64(left)) {
		size_t i = _tzcnt_u64(left);

		if (calls >> i & 1) {
			walk->returns[(uint8_t)++top] = return_address(events[i], events[i - 1]);
			floor = MAX(floor, top - PT_RETURN_STACK);
		} else if (top > floor && same_address(walk->returns[(uint8_t)top], events[i])) {
			top--;
		} else {
			count = i;
			break;
		}
	}
	walk->top = top;
	walk->floor = floor;
	return count;
}

/* Returns how many of its events it has taken. It needs the one before them too. */
static inline wide size_t take_block(struct journal_walk *walk, struct gathered *to,
				     const uint64_t *events)
{
	uint32_t position = to->bit_count, targets = to->target_count, starts[BLOCK / 8];
	struct block_kinds kinds;
	size_t count;

	/* Another CPU has just written them. */
#pragma GCC unroll 8
	for (size_t i = 0; i < BLOCK; i += 8)
		__builtin_prefetch(events + 4 * BLOCK + i);
	kinds.high = kinds.middle = kinds.low = 0;
	sort_half(&kinds, events, 0);
	sort_half(&kinds, events, BLOCK / 2);
	count = follow_calls(walk, events, (kinds.high ^ kinds.middle) & kinds.low,
			     kinds.high & kinds.middle & ~kinds.low,
			     _tzcnt_u64(kinds.high & kinds.middle & kinds.low));
	for (size_t i = count; i < BLOCK; i = (i | 7) + 1)
		kinds.masks[i / 8] = _bzhi_u64(kinds.masks[i / 8], i % 8 * 8);

#pragma GCC unroll 8
	for (size_t i = 0; i < BLOCK / 8; i++) {
		starts[i] = position;
		position = add_bits(to->bits, position, _pext_u64(kinds.bits[i], kinds.masks[i]),
				    _mm_popcnt_u64(kinds.masks[i]));
	}
	for (uint64_t left = _bzhi_u64(kinds.high & ~kinds.middle, count); left;
	     left = _blsr_u64(left)) {
		size_t i = _tzcnt_u64(left);

		to->targets[targets] = events[i];
		to->positions[targets++] =
			starts[i / 8] + _mm_popcnt_u64(kinds.masks[i / 8] << (~i % 8 * 8));
	}
	to->bit_count = position;
	to->target_count = targets;
	walk->branches += _mm_popcnt_u64(_bzhi_u64(kinds.high | kinds.middle | kinds.low, count));
	return count;
}

static wide const uint64_t *take_blocks(struct journal_walk *walk, struct gathered *to,
					const uint64_t *event, const uint64_t *end)
{
	while (end - event >= BLOCK) {
		size_t count = take_block(walk, to, event);

		if (count < BLOCK) {
			event += count;
			break;
		}
		event += BLOCK;
	}
	walk->ip = event_address(event[-1]);
	return event;
}

/* AMD's first Zen takes a cycle for each bit of a PEXT, and more. */
static bool can_take_blocks(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
	       !__builtin_cpu_is("amdfam17h");
}
#else
#define can_take_blocks()		  false
#define take_blocks(walk, to, event, end) (event)
#endif

const uint64_t *gather(struct journal_walk *walk, struct gathered *gathered, const uint64_t *event,
		       const uint64_t *end)
{
	bool quickly = can_take_blocks();

	gathered->bits[0] = gathered->bit_count = gathered->target_count = 0;
	gathered->ends_with_return = false;
	while (event < end && event_kind(*event) != EVENT_NOTE && !gathered->ends_with_return) {
		take_one(walk, gathered, *event++);
		if (quickly && !gathered->ends_with_return && end - event >= BLOCK)
			event = take_blocks(walk, gathered, event, end);
	}
	return event;
}
