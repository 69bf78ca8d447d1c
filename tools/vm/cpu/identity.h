/* SPDX-License-Identifier: GPL-2.0 */
/* What CPUID says of the virtual CPU. */
#ifndef VM_IDENTITY_H
#define VM_IDENTITY_H

#include "types.h"

struct vcpu;

/* Corrects the registers that QEMU's own CPUID has just written. */
void identity_patch_cpuid(struct vcpu *cpu, u32 leaf, u32 subleaf);

#endif
