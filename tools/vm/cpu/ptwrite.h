/* SPDX-License-Identifier: GPL-2.0 */
/* The PTWRITE instruction, which QEMU lacks. */
#ifndef VM_PTWRITE_H
#define VM_PTWRITE_H

#include "insn.h"

struct vcpu;

/* Returns the address of the next instruction, or 0 if the operand is not in memory. */
u64 ptwrite_execute(struct vcpu *cpu, struct insn insn);

#endif
