// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "backend_pt/pt_chunk.h"

/* More than converting a time to the TSC and back can lose. */
#define ROUNDING_NS 4

/* Leaves out a packet that is cut. Damage is kept, for the decoder to report. */
static bool keep_whole_packets(struct pt_chunk *chunk)
{
	size_t from = psb_last(chunk->bytes, chunk->size);
	struct packets packets;

	if (from == chunk->size)
		from = 0;
	if (!packets_open(&packets, chunk->bytes + from, chunk->size - from))
		return false;
	while (packets_next(&packets))
		;
	if (!packets.bad && chunk->size - from - packets.end < PSB_SIZE)
		chunk->size = from + packets.end;
	packets_close(&packets);
	return true;
}

/*
 * perf orders a trace among the mappings by its timestamps alone, which are
 * sparse or absent. So it is given one whenever mappings have changed. The first
 * has no PSBEND, since perf takes its address only from the PSB+ that it starts in.
 */
static void make_preamble(struct pt_chunk *chunk, bool first, uint64_t tsc)
{
	uint64_t packet = TSC_OPCODE | tsc << 8;
	uint8_t *to = chunk->preamble;

	if (first)
		to = mempcpy(to, PSB_BYTES, PSB_SIZE);
	to = mempcpy(to, &packet, sizeof(packet));
	chunk->preamble_size = to - chunk->preamble;
}

bool pt_chunk_make(struct pt_chunk *chunk, struct pt_joint *joint, const uint8_t *run, size_t size,
		   const struct tsc_clock *clock, uint64_t mapped)
{
	size_t start;

	*chunk = (struct pt_chunk){ 0 };
	if (joint->held) {
		chunk->memory = malloc(joint->held + size);
		if (!chunk->memory)
			return false;
		memcpy(mempcpy(chunk->memory, joint->bytes, joint->held), run, size);
		run = chunk->memory;
		size += joint->held;
	}
	start = joint->begun ? 0 : psb_first(run, size);
	chunk->bytes = run + start;
	chunk->size = size - start;
	if (!chunk->size)
		joint->held = size < PSB_SIZE ? size : PSB_SIZE - 1;
	else if (keep_whole_packets(chunk))
		joint->held = size - start - chunk->size;
	else
		return false;
	memcpy(joint->bytes, run + size - joint->held, joint->held);
	if (!chunk->size)
		return true;
	if (!joint->begun || joint->stamped != mapped)
		make_preamble(chunk, !joint->begun, tsc_from_ns(clock, mapped + ROUNDING_NS));
	joint->begun = true;
	joint->stamped = mapped;
	return true;
}
