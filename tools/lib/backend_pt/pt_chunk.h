/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Shaping runs of Processor Trace into chunks. Each chunk holds whole packets,
 * and the first of a stream begins with a PSB.
 */
#ifndef DSTRACE_BACKEND_PT_PT_CHUNK_H
#define DSTRACE_BACKEND_PT_PT_CHUNK_H

#include "decode/tsc.h"
#include "pt/pt_packets.h"

/*
 * What one chunk of a stream carries over to the next. It starts as all zeros, and again after a
 * gap that lost data.
 */
struct pt_carry {
	bool begun;	  /* a chunk has been made */
	uint64_t stamped; /* the time in the last preamble */
	size_t held;	  /* bytes that wait for the rest of their packet */
	uint8_t bytes[PSB_SIZE];
};

struct pt_run {
	const uint8_t *bytes;
	size_t size;
	bool ends_whole; /* it is known not to end inside a packet */
};

struct pt_chunk {
	uint8_t preamble[PSB_SIZE + 8]; /* for perf alone */
	size_t preamble_size;
	const uint8_t *bytes;
	size_t size;  /* may be 0 */
	void *memory; /* to be freed */
};

/* @mapped is when mappings last changed. False if there is no memory. */
bool pt_chunk_make(struct pt_chunk *chunk, struct pt_carry *carry, struct pt_run given,
		   const struct tsc_clock *clock, uint64_t mapped);

#endif
