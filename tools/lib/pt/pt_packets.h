/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Processor Trace as packets, without the code that ran. */
#ifndef DSTRACE_PT_PT_PACKETS_H
#define DSTRACE_PT_PT_PACKETS_H

#include <intel-pt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* No packet is longer than a PSB. */
#define PSB_SIZE 16

#define PSB_BYTES    "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
#define PSBEND_BYTES "\x02\x23"
#define TSC_OPCODE   0x19
#define TSC_BITS     56

static inline bool psb_begins(const uint8_t *bytes, size_t size)
{
	return size >= PSB_SIZE && !memcmp(bytes, PSB_BYTES, PSB_SIZE);
}

/* If true, psb_first() is 0. Where the pattern goes on, its start may be a payload's end. */
static inline bool psb_is_first(const uint8_t *bytes, size_t size)
{
	return size >= PSB_SIZE + 2 && psb_begins(bytes, size) &&
	       memcmp(bytes + PSB_SIZE, PSB_BYTES, 2) != 0;
}

/* These return an offset, or @size if there is no PSB. */
size_t psb_first(const uint8_t *bytes, size_t size);
size_t psb_last(const uint8_t *bytes, size_t size);

enum packet_kind {
	PKT_BAD,
	PKT_PAD,
	PKT_PSB,
	PKT_PSBEND,
	PKT_TNT, /* its payload has a stop bit above the others */
	PKT_TIP,
	PKT_PGE,
	PKT_PGD,
	PKT_FUP,
	PKT_PIP,
	PKT_EXEC, /* MODE.Exec */
	PKT_TSX,  /* MODE.TSX */
	PKT_TSC,
	PKT_TMA,
	PKT_CORRUPT_TMA, /* with the byte that erratum SKZ84 puts after it */
	PKT_MTC,
	PKT_CYC,
	PKT_CBR,
	PKT_PTW,
	PKT_VMCS,
	PKT_MNT,
	PKT_STOP,
	PKT_OVF,

	/* Power events */
	PKT_EXSTOP,
	PKT_MWAIT,
	PKT_PWRE,
	PKT_PWRX,

	/* A block of PEBS data: its beginning, an item, and its end */
	PKT_BBP,
	PKT_BIP,
	PKT_BEP,

	/* Event Trace, and trigger tracing */
	PKT_CFE,
	PKT_EVD,
	PKT_TRIG,

	PACKET_KINDS,
};

/* The low five bits of the packets that have an address. The other three are its compression. */
enum ip_packet {
	PACKET_TIP_PGD = 0x01,
	PACKET_TIP = 0x0d,
	PACKET_TIP_PGE = 0x11,
	PACKET_FUP = 0x1d,
};

#define IP_PACKET_MASK 0x1f
#define PIP_NON_ROOT   1
#define TSX_ABORTS     2

struct packet {
	enum packet_kind kind;
	uint8_t size;
	enum pt_ip_compression compression;
	bool owns_fup;	  /* the next FUP tells where this happened, and is no interrupt */
	uint64_t payload; /* up to 8 of the bytes after its opcode, or the bits of a short TNT */
};

struct packets {
	const uint8_t *bytes;
	size_t size;
	uint8_t item_size; /* of a BIP, within a block; elsewhere its opcodes are TNTs' */
	struct packet packet;
	size_t end; /* of @packet */
	bool bad;   /* what comes at @end is no packet, however it goes on */
};

/* @bytes begin with a packet. */
static inline struct packets packets_in(const uint8_t *bytes, size_t size)
{
	return (struct packets){ .bytes = bytes, .size = size };
}

/* False, with @packet spoilt, if no whole packet follows. */
bool packets_next(struct packets *packets);

/* Real CPUs write many. */
static inline void packets_skip_pads(struct packets *packets)
{
	size_t end = packets->end;
	uint64_t word;

	for (; packets->size - end >= sizeof(word); end += sizeof(word)) {
		memcpy(&word, packets->bytes + end, sizeof(word));
		if (word) {
			packets->end = end + __builtin_ctzll(word) / 8U;
			return;
		}
	}
	while (end < packets->size && !packets->bytes[end])
		end++;
	packets->end = end;
}

/* The item_size after @packet, which was @before. */
uint8_t packet_item_size(const struct packet *packet, uint8_t before);

/* The address of a TIP or FUP, when the one before was @last. That stays if it has none. */
uint64_t packet_address(const struct packet *packet, uint64_t last);

static inline unsigned int tnt_count(uint64_t payload)
{
	return 63 - __builtin_clzll(payload | 1);
}

#endif
