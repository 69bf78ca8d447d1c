/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The state that PT packets are compressed against: the last IP and the clocks, since the last PSB.
 */
#ifndef DSTRACE_PT_PT_CONTEXT_H
#define DSTRACE_PT_PT_CONTEXT_H

#include "decode/tsc.h"
#include "pt/pt_packets.h"

/* What made a trace. Any part may be unknown, and is then 0. */
struct pt_hardware {
	struct pt_cpu cpu;
	uint32_t cpuid_15_eax;
	uint32_t cpuid_15_ebx;
	uint8_t mtc_period;
	uint8_t nonturbo_ratio;
	bool filtered;	   /* by address */
	bool stops_logged; /* the recording has a gap of its own for each TraceStop */
	bool tells_rounds; /* of a loop of direct branches, as only emulation does */
	bool of_guest;	   /* the code is a virtual machine's, so it is the host that is foreign */
	struct tsc_clock clock;
	uint64_t tsc; /* any value from that time, for the bits that packets lack */
};

struct pt_context {
	uint64_t last_ip;
	uint64_t tsc;	  /* its low TSC_BITS; 0 if unknown */
	uint64_t ctc;	  /* the crystal clock, */
	uint64_t ctc_tsc; /* and the TSC when it came to that value */
	uint8_t ctc_bits; /* how many of its bits are known */
	uint8_t core_ratio;
	uint8_t item_size; /* as in struct packets */
};

void pt_context_update(struct pt_context *context, const struct pt_hardware *hardware,
		       const struct packet *packet);

/* The time of a TSC value from a packet, or 0. */
uint64_t pt_time(const struct pt_hardware *hardware, uint64_t tsc);

#endif
