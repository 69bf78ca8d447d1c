// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "backend_pt/pt_chunk.h"

/* More than converting a time to the TSC and back can lose. */
#define ROUNDING_NS 4

/* Leaves out a packet that is cut. Damage is kept, for the decoder to report. */
static void keep_whole_packets(struct pt_chunk *chunk)
{
	size_t from = psb_last(chunk->bytes, chunk->size);
	struct packets packets;

	if (from == chunk->size)
		from = 0;
	packets = packets_in(chunk->bytes + from, chunk->size - from);
	while (packets_next(&packets))
		;
	if (!packets.bad && chunk->size - from - packets.end < PSB_SIZE)
		chunk->size = from + packets.end;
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

bool pt_chunk_make(struct pt_chunk *chunk, struct pt_carry *carry, struct pt_run given,
		   const struct tsc_clock *clock, uint64_t mapped)
{
	const uint8_t *run = given.bytes;
	size_t size = given.size, start;

	*chunk = (struct pt_chunk){ 0 };
	if (carry->held) {
		chunk->memory = malloc(carry->held + size);
		if (!chunk->memory)
			return false;
		memcpy(mempcpy(chunk->memory, carry->bytes, carry->held), run, size);
		run = chunk->memory;
		size += carry->held;
	}
	start = carry->begun ? 0 : psb_first(run, size);
	chunk->bytes = run + start;
	chunk->size = size - start;
	if (!chunk->size) {
		carry->held = size < PSB_SIZE ? size : PSB_SIZE - 1;
	} else {
		if (!given.ends_whole)
			keep_whole_packets(chunk);
		carry->held = size - start - chunk->size;
	}
	memcpy(carry->bytes, run + size - carry->held, carry->held);
	if (!chunk->size)
		return true;
	if (!carry->begun || carry->stamped != mapped)
		make_preamble(chunk, !carry->begun, tsc_from_ns(clock, mapped + ROUNDING_NS));
	carry->begun = true;
	carry->stamped = mapped;
	return true;
}
