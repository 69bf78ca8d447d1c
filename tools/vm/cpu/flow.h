/* SPDX-License-Identifier: GPL-2.0 */
/* Works out the branches, interrupts and exceptions from the blocks that QEMU runs. */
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
	bool is_event; /* an interrupt or an exception */
};

void flow_before_iret(struct vcpu *cpu);
void flow_enter_block(struct vcpu *cpu, u64 address);

#endif
