// SPDX-License-Identifier: GPL-2.0
/*
 * Known branches for Processor Trace, which records only whether each was taken.
 *
 * A frame is 48 conditional branches that spell a marker, a number and the
 * number's complement. Numbered frames can be found in a trace without decoding
 * any code, and show which part of a long run a buffer has kept.
 */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "pt/selftest_frames.h"

#define MARKER		0xf35aULL
#define FRAME_BITS	48
#define PSB_SIZE	16

static u64 frame_of(u16 number)
{
	return MARKER << 32 | (u32)number << 16 | (u16)~number;
}

void pt_emit_frames(unsigned int first, unsigned int count)
{
	while (count--) {
		/* PT needs a 64-bit kernel, so the register holds them all. */
		unsigned long bits = frame_of(first++) << (64 - FRAME_BITS);

		asm volatile("	.rept 48\n"
			     "	shl %0\n"
			     "	jc 1f\n"
			     "	nop\n"
			     "1:\n"
			     "	.endr\n"
			     : "+r" (bits) : : "cc");
	}
}

struct scan {
	struct pt_frames *frames;
	u64 window;
};

/* The results lie below a marker bit, oldest first. */
static void take_results(struct scan *scan, u64 results)
{
	struct pt_frames *frames = scan->frames;
	int bit = fls64(results) - 1;

	while (bit-- > 0) {
		u16 number;

		scan->window = scan->window << 1 | (results >> bit & 1);
		number = scan->window >> 16;
		if ((scan->window & GENMASK_ULL(FRAME_BITS - 1, 0)) != frame_of(number))
			continue;
		if (!frames->count++)
			frames->first = number;
		else
			frames->out_of_order |= number <= frames->last;
		frames->last = number;
	}
}

/* Of a packet that begins with 0x02, by its second byte; 0 for one that we do not expect. */
static size_t extended_size(u8 second)
{
	switch (second) {
	case 0x23:	/* PSBEND */
	case 0x83:	/* TraceStop */
	case 0xf3:	/* OVF */
		return 2;
	case 0x03:	/* CBR */
		return 4;
	case 0x73:	/* TMA */
	case 0xc8:	/* VMCS */
		return 7;
	case 0x43:	/* PIP */
	case 0xa3:	/* long TNT */
		return 8;
	case 0xc3:	/* MNT */
		return 11;
	case 0x82:
		return PSB_SIZE;
	default:
		return 0;
	}
}

static size_t packet_size(const u8 *packet, size_t left)
{
	static const u8 with_address[8] = { 1, 3, 5, 7, 7, 0, 9, 0 };

	if (packet[0] == 0x02)
		return left < 2 ? 2 : extended_size(packet[1]);
	if (!(packet[0] & 1))	/* PAD, short TNT */
		return 1;
	if (packet[0] == 0x99)	/* MODE */
		return 2;
	switch (packet[0] & 0x1f) {
	case 0x01:	/* TIP.PGD */
	case 0x0d:	/* TIP */
	case 0x11:	/* TIP.PGE */
	case 0x1d:	/* FUP */
		return with_address[packet[0] >> 5];
	default:
		return 0;
	}
}

static size_t find_psb(const u8 *trace, size_t size)
{
	static const u64 psb[] = { 0x8202820282028202, 0x8202820282028202 };
	size_t at;

	for (at = 0; at + PSB_SIZE <= size; at++)
		if (!memcmp(trace + at, psb, PSB_SIZE))
			return at;
	return size;
}

/* From the first PSB on. The trace has no timing packets. */
void pt_find_frames(const u8 *trace, size_t size, struct pt_frames *frames)
{
	struct scan scan = { .frames = frames };
	size_t at, length;

	*frames = (struct pt_frames) {};
	for (at = find_psb(trace, size); at < size; at += length) {
		const u8 *packet = trace + at;
		u64 results = 0;

		length = packet_size(packet, size - at);
		frames->bad_packet = !length;
		frames->cut = length > size - at;
		if (frames->bad_packet || frames->cut)
			return;

		if (packet[0] == 0x02 && packet[1] == 0xa3)
			memcpy(&results, packet + 2, 6);
		else if (packet[0] == 0x02)
			frames->overflows += packet[1] == 0xf3;
		else if (!(packet[0] & 1))
			results = packet[0] >> 1;
		take_results(&scan, results);
	}
}
