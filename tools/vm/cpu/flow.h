/* SPDX-License-Identifier: GPL-2.0 */
/* Transfers of control: the branches, interrupts and exceptions that BTS and PT record. */
#ifndef VM_FLOW_H
#define VM_FLOW_H

#include "insn.h"

struct vcpu;

/* What an interrupt pushes and IRET pops. */
struct frame {
	u64 rip, cs, rflags, rsp;
};

struct transfer {
	u64 from, to;
	enum ring from_ring, to_ring;
	struct insn insn; /* INSN_PLAIN for an event other than INT */
	bool is_event;	  /* an interrupt or an exception */
	bool falls_through;
	bool to_32_bit_code; /* known for events and far branches */
};

void flow_before_iret(struct vcpu *cpu);
void flow_enter_block(struct vcpu *cpu, u64 address);

#endif
