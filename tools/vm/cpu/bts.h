/* SPDX-License-Identifier: GPL-2.0 */
/* The Branch Trace Store. */
#ifndef VM_BTS_H
#define VM_BTS_H

#include "flow.h"

void bts_set_debugctl(struct vcpu *cpu, u64 value);

/* Needs JOB_BTS. */
void bts_store(struct vcpu *cpu, const struct transfer *transfer);
u64 bts_records_in_buffer(struct vcpu *cpu);

#endif
