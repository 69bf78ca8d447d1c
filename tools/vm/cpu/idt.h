/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the vector, if any, whose handler begins at an address. */
#ifndef VM_IDT_H
#define VM_IDT_H

#include "types.h"

#define NO_VECTOR     (-1)
#define IDT_HASH_BITS 11

struct vcpu;

/* A copy of the IDT, taken on first use after each LIDT, as an open hash table. */
struct idt {
	bool valid;
	u64 handlers[BIT(IDT_HASH_BITS)];
	u8 vectors[BIT(IDT_HASH_BITS)];
};

int idt_vector_at(struct vcpu *cpu, u64 address);

#endif
