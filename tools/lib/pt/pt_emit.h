/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing PT packets, and the inner loop of the encoder, which does that for plain branches. */
#ifndef DSTRACE_PT_PT_EMIT_H
#define DSTRACE_PT_PT_EMIT_H

#include "pt/pt_packets.h"

/* The low five bits of the packets that have an address. */
enum ip_packet {
	PACKET_TIP_PGD = 0x01,
	PACKET_TIP = 0x0d,
	PACKET_TIP_PGE = 0x11,
	PACKET_FUP = 0x1d,
};

#define EMIT_MOST_EVENTS 256

struct emitter {
	uint8_t *to;	  /* each write may touch 8 bytes more than it keeps */
	uint64_t ip;	  /* of the last event */
	uint64_t last_ip; /* of the last packet with one */
	uint64_t branches;

	uint64_t bits; /* of which the lowest @bit_count wait for a TNT packet */
	unsigned int bit_count;

	/* The decoder's stack ends with these. To forget them is always safe. */
	unsigned int depth;
	uint8_t top;
	uint64_t returns[256];
};

/* Takes at most EMIT_MOST_EVENTS of the journal. Returns the first note, or @end. */
const uint64_t *emit_branches(struct emitter *emitter, const uint64_t *event, const uint64_t *end);

/* Both first write the bits that wait. */
void emit_bytes(struct emitter *emitter, const void *bytes, size_t size);
void emit_address(struct emitter *emitter, enum ip_packet packet, uint64_t address);

#endif
