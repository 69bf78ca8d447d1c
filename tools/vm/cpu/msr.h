/* SPDX-License-Identifier: GPL-2.0 */
/* The tracing and PMU MSRs. QEMU reads them as zero and ignores writes. */
#ifndef VM_MSR_H
#define VM_MSR_H

#include "types.h"

struct vcpu;

/* Returns what RDMSR yields, given what QEMU made of it. */
u64 msr_read(struct vcpu *cpu, u32 number, u64 from_qemu);
void msr_write(struct vcpu *cpu, u32 number, u64 value);
void msr_reset_debug_store(struct vcpu *cpu);
void msr_reset_all(struct vcpu *cpu);

#endif
