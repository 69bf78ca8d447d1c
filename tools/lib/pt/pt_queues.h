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
	uint32_t place;	   /* a tip_place() */
	uint32_t earliest; /* that of its branch, if it has been deferred all that it can be */
};

/* @position is how many bits come before it. Places compare as their positions do. */
static inline uint32_t tip_place(uint32_t position, unsigned int kind)
{
	return 4 * position + kind;
}

static inline uint32_t tip_position(uint32_t place)
{
	return place / 4;
}

static inline unsigned int tip_kind(uint32_t place)
{
	return place % 4;
}

struct queues {
	uint8_t *bits; /* the oldest is the top one of the first byte */
	struct pt_tip *tip;
	uint64_t recent;    /* the latest bits */
	uint32_t place;	    /* a tip_place() after them */
	uint32_t earliest;  /* for the next TIP */
	bool has_excursion; /* since the last event */
};

/* Those of one packet. @count is at most 56. */
static inline void queues_put_bits(struct queues *queues, uint64_t bits, unsigned int count)
{
	uint32_t position = tip_position(queues->place);
	uint64_t word;

	queues->recent = queues->recent << count | bits;
	word = htobe64(queues->recent << (-(position % 8 + count) & 63));
	memcpy(queues->bits + position / 8, &word, sizeof(word));
	queues->earliest = queues->place;
	queues->place += tip_place(count, 0);
}

/* No later TIP has been deferred past the bits so far. */
static inline void queues_end_deferral(struct queues *queues)
{
	queues->earliest = queues->place;
}

static inline void queues_put_tip(struct queues *queues, enum tip_kind kind, uint64_t ip,
				  uint64_t outside)
{
	if (kind != TIP_BRANCH) {
		queues_end_deferral(queues);
		queues->has_excursion = kind == TIP_EXCURSION;
	}
	*queues->tip++ = (struct pt_tip){ ip, outside, queues->place + kind, queues->earliest };
}

#define SURVEY_MAX (96 << 10)

/* What each byte of a segment would be, if a packet began there. It runs a little past the end. */
struct survey {
	size_t size;
	uint8_t masks[SURVEY_MAX + 128];     /* of the bits of a short TNT */
	uint8_t others[SURVEY_MAX / 8 + 16]; /* a bit for each that is neither that nor a PAD */
};

/* Whether this CPU can run the next two. */
bool queues_can_fill(void);

/* A PSB must follow @packets, if anything does before @end. It may read that far. */
void queues_survey(struct survey *survey, const struct packets *packets, const uint8_t *end);

/*
 * While packets flow and none waits for another: takes the common ones that come next in @packets,
 * which may be none. Unless @timed, those include MTCs, CYCs and excursions. It may take a packet
 * that is cut.
 */
void queues_fill(struct queues *queues, struct packets *packets, const struct survey *survey,
		 uint64_t *last_ip, bool timed);

#endif
