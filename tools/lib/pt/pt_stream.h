/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Cutting a stream of PT, which comes in runs of any size, into pieces.
 *
 * A piece ends where no packet waits for a later one: before a PSB or a TNT, or
 * after a TIP.PGD. So a decoder needs only one piece at a time, and between
 * pieces a stream is a few hundred bytes, however many there are.
 */
#ifndef DSTRACE_PT_PT_STREAM_H
#define DSTRACE_PT_PT_STREAM_H

#include "pt/pt_context.h"

struct pt_piece {
	const uint8_t *bytes;
	size_t size;		   /* may be 0 */
	struct pt_context context; /* at its start */
};

/* Cuts @size bytes off @rest. Only a piece that begins with no PSB needs its context. */
static inline struct pt_piece pt_piece_take(struct pt_piece *rest, size_t size)
{
	struct pt_piece taken = { rest->bytes, size, rest->context };

	rest->bytes += size;
	rest->size -= size;
	return taken;
}

/* It starts as all zeros, and then drops what comes before the first PSB. */
struct pt_stream {
	bool synced;
	uint64_t dropped; /* of the bytes at hand when that PSB came */
	uint8_t *bytes;
	size_t size;
	size_t room;
	size_t taken; /* by the last piece */
	size_t scanned;
	struct pt_context at_cut; /* at @taken */
	struct pt_context at_scan;
};

/* A piece lasts until the next call for its stream. False if there is no memory. */
bool pt_stream_add(struct pt_stream *stream, const struct pt_hardware *hardware, const void *run,
		   size_t size, struct pt_piece *piece);

/* The piece that is left when nothing more will come. */
struct pt_piece pt_stream_rest(struct pt_stream *stream);

/* Gives back the memory of the last piece. */
void pt_stream_trim(struct pt_stream *stream);

/* Makes it as new. */
void pt_stream_clear(struct pt_stream *stream);

#endif
