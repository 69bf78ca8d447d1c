/* SPDX-License-Identifier: GPL-2.0 */
/* Processor Trace: when packets flow, and which ones a transfer of control calls for. */
#ifndef VM_PT_H
#define VM_PT_H

#include "flow.h"
#include "pt-output.h"
#include "pt-packets.h"
#include "pt-registers.h"

#define RETURN_STACK_DEPTH 64

struct pt {
	struct pt_registers registers;

	/* Valid while JOB_PT is set, which stands for the architecture's TriggerEn. */
	bool context_enabled;
	bool filter_enabled;
	bool packets_enabled;
	bool in_32_bit_code;
	u64 cr3;

	u64 returns[RETURN_STACK_DEPTH];
	unsigned int returns_top, nr_returns;

	/* With FAULT_PT_OVERFLOW. */
	unsigned int branches_since_overflow;
	unsigned int branches_to_lose;

	struct pt_packets packets;
	struct pt_output output;
};

/* What PacketEn is, or is about to become. */
static inline bool pt_wants_packets(const struct pt *pt)
{
	return pt->context_enabled && pt->filter_enabled && pt->registers.control & CTL_BRANCH;
}

/* @wrmsr has set or cleared TraceEn. */
void pt_start(struct vcpu *cpu, struct insn wrmsr);
void pt_stop(struct vcpu *cpu, struct insn wrmsr);

/* Sets Stopped or Error, which ends all packets. */
void pt_halt(struct vcpu *cpu, u64 status_bit);

/* Call these only while JOB_PT is set. */
void pt_transfer(struct vcpu *cpu, const struct transfer *transfer);
void pt_cr3_written(struct vcpu *cpu, u64 next_ip);
void pt_run_guest(struct vcpu *cpu, u64 ip);
void pt_ptwrite(struct vcpu *cpu, u64 ip, u64 payload, unsigned int size);

#endif
