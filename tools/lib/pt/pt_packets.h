/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Processor Trace as packets, without the code that ran. */
#ifndef DSTRACE_PT_PT_PACKETS_H
#define DSTRACE_PT_PT_PACKETS_H

#include <intel-pt.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* No packet is longer than a PSB. */
#define PSB_SIZE 16

#define PSB_BYTES  "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
#define TSC_OPCODE 0x19
#define TSC_BITS   56

static inline bool psb_begins(const uint8_t *bytes, size_t size)
{
	return size >= PSB_SIZE && !memcmp(bytes, PSB_BYTES, PSB_SIZE);
}

/* These return an offset, or @size if there is no PSB. */
size_t psb_first(const uint8_t *bytes, size_t size);
size_t psb_last(const uint8_t *bytes, size_t size);

struct packets {
	struct pt_packet_decoder *decoder;
	struct pt_packet packet;
	size_t end; /* of @packet */
	bool bad;   /* what comes at @end is no packet, however it goes on */
};

/* @bytes begin with a packet. False if there is no memory. */
bool packets_open(struct packets *packets, const uint8_t *bytes, size_t size);

/* False if no whole packet follows. */
bool packets_next(struct packets *packets);

void packets_close(struct packets *packets);

#endif
