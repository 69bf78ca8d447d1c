/* SPDX-License-Identifier: GPL-2.0 */
/* The Branch Trace Store. */
#ifndef VM_BTS_H
#define VM_BTS_H

#include "flow.h"

struct bts {
	u64 branches; /* traced so far; it picks those that a fault or an erratum spoils */
	u64 last_from, last_to;
};

void bts_set_debugctl(struct vcpu *cpu, u64 value);

/* Needs JOB_BTS. */
void bts_store(struct vcpu *cpu, const struct transfer *transfer);
u64 bts_records_in_buffer(struct vcpu *cpu);

/* What Meltdown would read of the kernel's branches now. */
u64 bts_exposed_records(struct vcpu *cpu);

#endif
