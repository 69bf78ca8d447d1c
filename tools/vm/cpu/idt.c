// SPDX-License-Identifier: GPL-2.0
/* Copies the guest's IDT into a hash table from handler address to vector. */
#include "idt.h"

#include <string.h>

#include "guest.h"
#include "vcpu.h"

#define NR_VECTORS   256
#define GATE_PRESENT BIT(15)
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

struct gate {
	u16 offset_low;
	u16 selector;
	u16 attributes;
	u16 offset_middle;
	u64 offset_high : 32; /* only in long mode, where a gate is twice as long */
};

/* The slot that holds @address, or else the free one where it would go. */
static size_t slot_of(const struct idt *idt, u64 address)
{
	size_t slot = address * GOLDEN_RATIO >> (64 - IDT_HASH_BITS);

	while (idt->handlers[slot] && idt->handlers[slot] != address)
		slot = (slot + 1) % ARRAY_SIZE(idt->handlers);
	return slot;
}

static void load(struct vcpu *cpu)
{
	size_t gate_size = sizeof(struct gate) / (kernel_is_32_bit ? 2 : 1);
	u8 gates[NR_VECTORS * sizeof(struct gate)];
	struct idt *idt = &cpu->idt;

	memset(idt, 0, sizeof(*idt));
	idt->valid = true;
	if (!guest_read(cpu, "the IDT", guest_idt_base(cpu), gates, NR_VECTORS * gate_size))
		return;

	for (int vector = 0; vector < NR_VECTORS; vector++) {
		struct gate gate = { 0 };
		u64 handler;
		size_t slot;

		memcpy(&gate, &gates[vector * gate_size], gate_size);
		handler = (u64)gate.offset_high << 32 | (u64)gate.offset_middle << 16 |
			  gate.offset_low;
		slot = slot_of(idt, handler);
		if (gate.attributes & GATE_PRESENT) {
			idt->handlers[slot] = handler;
			idt->vectors[slot] = vector;
		}
	}
}

int idt_vector_at(struct vcpu *cpu, u64 address)
{
	size_t slot;

	if (ring_of_code(address) == RING_USER)
		return NO_VECTOR;
	if (!cpu->idt.valid)
		load(cpu);
	slot = slot_of(&cpu->idt, address);
	return cpu->idt.handlers[slot] ? cpu->idt.vectors[slot] : NO_VECTOR;
}
