/* SPDX-License-Identifier: GPL-2.0 */
/* Follows single instructions, for the counters that need more than whole blocks can tell. */
#ifndef VM_STEP_H
#define VM_STEP_H

#include "cache.h"
#include "flow.h"

/* The instruction in progress, with its first load and its first store. */
struct step {
	bool begun;
	u64 address;
	struct access load, store;

	/* Once it has retired. */
	u64 next_ip;
	const struct frame *frame; /* of an interrupt or exception that came next, or NULL */
};

/* Sets or clears JOB_STEP, from the next block on. */
void step_set_wanted(struct vcpu *cpu, bool wanted);

/* False until the first CPU steps. */
bool step_is_in_use(void);

/* Call these only while JOB_STEP is set. */
void step_begin(struct vcpu *cpu, u64 address);
void step_access(struct vcpu *cpu, u64 address, bool loads, bool stores);
void step_arrive(struct vcpu *cpu, u64 next_ip, const struct frame *frame);

#endif
