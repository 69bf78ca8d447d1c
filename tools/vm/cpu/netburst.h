/* SPDX-License-Identifier: GPL-2.0 */
/* NetBurst's PMU. It counts instructions and cycles, and each instruction takes one cycle. */
#ifndef VM_NETBURST_H
#define VM_NETBURST_H

#include "types.h"

#define NETBURST_COUNTERS     18
#define NETBURST_COUNTER_BITS 40
#define NETBURST_ESCRS	      0x42

struct vcpu;

struct netburst {
	u64 value[NETBURST_COUNTERS];
	u32 cccr[NETBURST_COUNTERS];
	u32 escr[NETBURST_ESCRS]; /* from MSR 0x3a0 on */

	u32 counting[NR_RINGS]; /* derived by netburst_reprogram() */
};

void netburst_reprogram(struct vcpu *cpu);
void netburst_add_instructions(struct vcpu *cpu, enum ring ring, unsigned int amount);
u64 netburst_rdpmc(struct vcpu *cpu, u32 ecx);

#endif
