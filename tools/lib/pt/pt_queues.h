/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The TNT bits and the TIPs of a trace, each in a queue, and the quick way to fill those. */
#ifndef DSTRACE_PT_PT_QUEUES_H
#define DSTRACE_PT_PT_QUEUES_H

#include <endian.h>

#include "pt/pt_packets.h"

enum tip_kind {
	TIP_BRANCH,
	TIP_EVENT,     /* only its place among the bits and TIPs */
	TIP_EXCURSION, /* a TIP.PGD where execution left a range, and the TIP.PGE of its return */
};

struct pt_tip {
	uint64_t ip;	   /* where execution goes on */
	uint64_t outside;  /* where an excursion went; else 0 */
	uint32_t position; /* how many bits come before it */
	uint16_t slack;	   /* past how many of those it may have been deferred */
	uint16_t kind;	   /* enum tip_kind */
};

struct queues {
	uint8_t *bits; /* the oldest is the top one of the first byte */
	struct pt_tip *tip;
	uint64_t recent; /* the latest bits */
	uint32_t position;
	uint32_t slack;
	bool has_excursion; /* since the last event */
};

/* @count is at most 56. */
static inline void queues_put_bits(struct queues *queues, uint64_t bits, unsigned int count)
{
	uint64_t word;

	queues->recent = queues->recent << count | bits;
	word = htobe64(queues->recent << (-(queues->position % 8 + count) & 63));
	memcpy(queues->bits + queues->position / 8, &word, sizeof(word));
	queues->position += count;
}

static inline void queues_put_excursion(struct queues *queues, uint64_t outside, uint64_t ip)
{
	*queues->tip++ = (struct pt_tip){ ip, outside, queues->position, 0, TIP_EXCURSION };
	queues->slack = 0;
	queues->has_excursion = true;
}

/* Whether this CPU can run queues_fill(). */
bool queues_can_fill(void);

/*
 * While packets flow and none waits for another: takes the common ones that come next in @packets,
 * which may be none. Unless @timed, those include MTCs, CYCs and excursions. A PSB must follow
 * @packets, if anything does before @end. It may read that far, and take a packet that is cut.
 */
void queues_fill(struct queues *queues, struct packets *packets, const uint8_t *end,
		 uint64_t *last_ip, bool timed);

#endif
