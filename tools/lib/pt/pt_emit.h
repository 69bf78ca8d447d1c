/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing PT packets: single ones, and those for a stretch of a journal's plain branches. */
#ifndef DSTRACE_PT_PT_EMIT_H
#define DSTRACE_PT_PT_EMIT_H

#include "pt/pt_gather.h"
#include "pt/pt_packets.h"

struct emitter {
	uint8_t *to;	  /* each write may touch 8 bytes more than it keeps */
	uint64_t last_ip; /* of the last packet with one */
	struct journal_walk walk;
};

/* Takes at most GATHER_MOST_EVENTS. Returns the first note, or @end. */
const uint64_t *emit_branches(struct emitter *emitter, const uint64_t *event, const uint64_t *end);

void emit_bytes(struct emitter *emitter, const void *bytes, size_t size);
void emit_address(struct emitter *emitter, enum ip_packet packet, uint64_t address);

#endif
