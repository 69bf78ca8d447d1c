// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "pt/pt_stream.h"

/* Above the longest PSB period, so only damage keeps that much from being cut. */
#define UNCUT_MAX (65 << 20)

static void drop(struct pt_stream *stream, size_t size)
{
	stream->size -= size;
	if (size)
		memmove(stream->bytes, stream->bytes + size, stream->size);
}

static void drop_taken(struct pt_stream *stream)
{
	drop(stream, stream->taken);
	stream->scanned -= stream->taken;
	stream->taken = 0;
}

static bool resize(struct pt_stream *stream, size_t room)
{
	uint8_t *bytes = realloc(stream->bytes, room);

	if (bytes) {
		stream->bytes = bytes;
		stream->room = room;
	}
	return bytes;
}

void pt_stream_trim(struct pt_stream *stream)
{
	if (!stream->taken)
		return;
	drop_taken(stream);
	resize(stream, stream->size + 1);
}

static void cut_here(struct pt_stream *stream)
{
	stream->taken = stream->scanned;
	stream->at_cut = stream->at_scan;
}

/* Short TNTs and PADs are most packets, and bear on no context. Only the last TNT matters. */
static void skip_shorts(struct pt_stream *stream, struct packets *packets)
{
	size_t at = packets->end, tnt = SIZE_MAX;

	for (uint64_t word, others = 0; !others && packets->size - at >= sizeof(word);) {
		const uint64_t ones = 0x0101010101010101;
		uint64_t twos;

		memcpy(&word, packets->bytes + at, sizeof(word));
		twos = word ^ 2 * ones;
		others = (word | ((twos - ones) & ~twos) >> 7) & ones;
		word &= (others - 1) & ~others;
		tnt = word ? at + 7 - __builtin_clzll(word) / 8 : tnt;
		at += others ? __builtin_ctzll(others) / 8U : sizeof(word);
	}
	if (tnt != SIZE_MAX) {
		stream->scanned = tnt;
		cut_here(stream);
	}
	stream->scanned = packets->end = at;
}

/* Moves the cut as far on as it can go. A bad packet holds it up until the next PSB. */
static void scan(struct pt_stream *stream, const struct pt_hardware *hardware)
{
	struct packets packets = packets_in(stream->bytes, stream->size);

	packets.end = stream->scanned;
	packets.item_size = stream->at_scan.item_size;
	while (packets_next(&packets)) {
		enum packet_kind kind = packets.packet.kind;

		if (kind == PKT_PSB || kind == PKT_TNT)
			cut_here(stream);
		pt_context_update(&stream->at_scan, hardware, &packets.packet);
		stream->scanned = packets.end;
		if (kind == PKT_PGD)
			cut_here(stream);
		if (!packets.item_size)
			skip_shorts(stream, &packets);
	}
}

/* Nothing before the last PSB bears on the context after it. @known bytes were searched before. */
static void skip_to_last_psb(struct pt_stream *stream, size_t known)
{
	size_t from = known > stream->scanned + PSB_SIZE ? known - PSB_SIZE : stream->scanned;
	size_t psb = from + psb_last(stream->bytes + from, stream->size - from);

	if (psb < stream->size)
		stream->scanned = psb;
}

bool pt_stream_add(struct pt_stream *stream, const struct pt_hardware *hardware, const void *run,
		   size_t size, struct pt_piece *piece)
{
	uint8_t *bytes;
	size_t known;

	drop_taken(stream);
	known = stream->size;
	if (known + size >= stream->room && !resize(stream, known + size + size / 8 + 1))
		return false;
	bytes = stream->bytes;
	memcpy(bytes + known, run, size);
	stream->size += size;
	*piece = (struct pt_piece){ .bytes = bytes, .context = stream->at_cut };
	if (!stream->synced) {
		size_t psb = psb_first(bytes, stream->size);

		stream->synced = psb < stream->size;
		if (!stream->synced) {
			drop(stream, stream->size < PSB_SIZE ? 0 : stream->size - (PSB_SIZE - 1));
			return true;
		}
		drop(stream, psb);
		stream->dropped = psb;
		known = 0;
	}
	skip_to_last_psb(stream, known);
	scan(stream, hardware);
	if (stream->size - stream->taken > UNCUT_MAX) {
		stream->scanned = stream->size;
		cut_here(stream);
	}
	piece->size = stream->taken;
	return true;
}

struct pt_piece pt_stream_rest(struct pt_stream *stream)
{
	pt_stream_trim(stream);
	stream->taken = stream->scanned = stream->synced ? stream->size : 0;
	/* Even an empty piece has an address, so that an offset may be added to it. */
	return (struct pt_piece){ stream->bytes ?: (const uint8_t *)"", stream->taken,
				  stream->at_cut };
}

void pt_stream_clear(struct pt_stream *stream)
{
	free(stream->bytes);
	*stream = (struct pt_stream){ 0 };
}
