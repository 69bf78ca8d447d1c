/* SPDX-License-Identifier: GPL-2.0 */
/* The general and fixed performance counters. Each instruction takes one cycle. */
#ifndef VM_COUNTERS_H
#define VM_COUNTERS_H

#include "events.h"

#define MAX_GENERAL_COUNTERS 8
#define MAX_FIXED_COUNTERS   4

/* A counter's number is its bit in the global control and status registers. */
#define FIRST_FIXED_COUNTER 32

struct vcpu;

struct counters {
	u64 value[FIRST_FIXED_COUNTER + MAX_FIXED_COUNTERS];
	u64 select[MAX_GENERAL_COUNTERS];
	u64 fixed_control;
	u64 global_control;
	u64 status;
	u64 armed; /* PEBS counters that have overflowed, and record their next event */

	/* Sets of counters, which counters_reprogram() derives from the registers. */
	u64 counting[NR_EVENTS][NR_RINGS];
	u64 interrupting;
	u64 precise;
	u64 adaptive;
};

unsigned int nr_general_counters(void);
unsigned int nr_fixed_counters(void);

/* The bits that the model has in each register. */
u64 counters_present(void);
u64 counter_value_bits(unsigned int counter);
u64 counter_select_bits(void);
u64 counters_fixed_control_bits(void);

void counter_set(struct vcpu *cpu, unsigned int counter, u64 value);
void counters_reprogram(struct vcpu *cpu);
void counters_add(struct vcpu *cpu, enum event event, enum ring ring, unsigned int amount);
u64 counters_rdpmc(struct vcpu *cpu, u32 ecx);

#endif
