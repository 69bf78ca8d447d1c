/* SPDX-License-Identifier: GPL-2.0 */
/* Encodes the packets of Processor Trace, in every form that a decoder must accept. */
#ifndef VM_PT_PACKETS_H
#define VM_PT_PACKETS_H

#include "types.h"

#define MAX_DEFERRED_TIPS 4

struct vcpu;

enum ip_packet {
	PACKET_TIP_PGD = 0x01,
	PACKET_TIP = 0x0d,
	PACKET_TIP_PGE = 0x11,
	PACKET_FUP = 0x1d,
};

struct pt_packets {
	u32 random_state;

	/* The open TNT packet, and the TIPs that wait for it. */
	u64 tnt;
	unsigned int tnt_count, tnt_capacity;
	u64 deferred[MAX_DEFERRED_TIPS];
	unsigned int nr_deferred;

	/* What the decoder has been told. */
	bool knows_last_ip;
	u64 last_ip;
	u8 mode;
	u64 mtc_count;
	u64 cyc_time;

	u64 now;
};

/* A number below @limit, from a sequence that is the same in every boot. */
unsigned int pt_random(struct vcpu *cpu, unsigned int limit);

void pt_packets_reset(struct vcpu *cpu);

/* These two may leave their packet pending. The others first send whatever is pending. */
void send_tnt(struct vcpu *cpu, bool taken);
void send_deferrable_tip(struct vcpu *cpu, u64 ip);

void send_ip(struct vcpu *cpu, enum ip_packet type, u64 ip);
void send_far_target(struct vcpu *cpu, enum ip_packet type, u64 ip);
void send_pgd_without_ip(struct vcpu *cpu);
void send_pip(struct vcpu *cpu);
void send_ptw(struct vcpu *cpu, u64 ip, u64 payload, unsigned int size);
void send_trace_stop(struct vcpu *cpu);
void send_clocks(struct vcpu *cpu);
void send_padding(struct vcpu *cpu);

/* @ip is the next instruction. It is sent only if packets are enabled. */
void send_psb_group(struct vcpu *cpu, u64 ip);
void send_overflow(struct vcpu *cpu, u64 ip);

#endif
