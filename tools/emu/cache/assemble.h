/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few instructions that the translator writes, for 64-bit and for 32-bit code. Their lengths
 * matter to what is patched later, and encoding them with Zydis would take longer than all the
 * rest.
 */
#ifndef DSTRACE_EMU_CACHE_ASSEMBLE_H
#define DSTRACE_EMU_CACHE_ASSEMBLE_H

#include <string.h>

#include "base/switch.h"
#include "cache/points.h"
#include "cache/zones.h"

#define JUMP_SIZE 5
#define CALL_SIZE 5

#define OP_MOVSXD	  0x63
#define OP_XCHG		  0x87
#define OP_STORE_CONSTANT 0xc7
#define OP_STORE	  0x89
#define OP_LOAD		  0x8b
#define OP_LEA		  0x8d
#define OP_JRCXZ	  0xe3
#define OP_JUMP		  0xe9

#define PREFIX_FS      0x64
#define PREFIX_GS      0x65
#define PREFIX_OPERAND 0x66
#define PREFIX_ADDRESS 0x67

#define CODE (&zones[ZONE_CODE])
#define COLD (&zones[ZONE_COLD])

/* Whole words are stored, and the bytes that are too many are overwritten by what comes next. */
static inline void put(struct zone *zone, uint64_t bytes, size_t size)
{
	memcpy(zone_take(zone, size), &bytes, sizeof(bytes));
}

static inline void put_segment(struct zone *zone)
{
	put(zone, space.wide ? PREFIX_GS : PREFIX_FS, 1);
}

/* With @whole, the operands are as wide as the program's registers. */
static inline void put_rex(struct zone *zone, bool whole, unsigned int reg, unsigned int base)
{
	unsigned int bits = whole << 3 | reg >> 3 << 2 | base >> 3;

	if (space.wide && bits)
		put(zone, 0x40 | bits, 1);
}

static inline void put_op(struct zone *zone, bool whole, uint8_t opcode, unsigned int mod,
			  unsigned int reg, unsigned int base)
{
	put_rex(zone, whole, reg, base);
	put(zone, opcode | (mod << 6 | (reg & 7) << 3 | (base & 7)) << 8, 2);
}

/* The operand is a slot of the running thread's. */
static inline void put_slot_op(struct zone *zone, bool whole, uint8_t opcode, unsigned int reg,
			       unsigned int slot)
{
	put_segment(zone);
	put_op(zone, whole, opcode, 0, reg, RSP);
	put(zone, 0x25 | slot << 8, 5);
}

static inline void put_save(unsigned int reg, unsigned int slot)
{
	put_slot_op(CODE, true, OP_STORE, reg, slot);
}

static inline void put_restore(unsigned int reg, unsigned int slot)
{
	put_slot_op(CODE, true, OP_LOAD, reg, slot);
}

static inline void put_constant(unsigned int reg, uint64_t value)
{
	bool whole = space.wide && value >> 32;

	put_rex(CODE, whole, 0, reg);
	put(CODE, 0xb8 | (reg & 7), 1);
	put(CODE, value, whole ? 8 : 4);
}

static inline void put_displacement(struct zone *zone, const void *target)
{
	put(zone, (const uint8_t *)target - (zone->next + 4), 4);
}

static inline void put_jump(struct zone *zone, const void *target)
{
	put(zone, OP_JUMP, 1);
	put_displacement(zone, target);
}

static inline uint64_t nop_of(size_t size)
{
	static const uint64_t nops[] = { 0, 0x90, 0x9066, 0x1f0f, 0x401f0f, 0x441f0f };

	return nops[size];
}

/* Pads, so that the @size bytes which begin after @before more can be patched under a running
 * thread. */
static inline void align_patch(size_t before, size_t size)
{
	size_t within = ((uintptr_t)CODE->next + before) % 8;

	if (within + size > 8)
		put(CODE, nop_of(8 - within), 8 - within);
}

static inline void patch(uint8_t *at, uint64_t bytes, size_t size)
{
	uint64_t *word = (uint64_t *)((uintptr_t)at & ~7UL);
	unsigned int shift = (uintptr_t)at % 8 * 8;
	uint64_t mask = ((1ULL << size * 8) - 1) << shift;

	__atomic_store_n(word, (*word & ~mask) | (bytes << shift & mask), __ATOMIC_RELEASE);
}

static inline void patch_displacement(uint8_t *at, const uint8_t *target)
{
	patch(at, target - (at + 4), 4);
}

static inline void patch_jump(uint8_t *at, const uint8_t *target)
{
	uint64_t distance = target - (at + JUMP_SIZE);

	patch(at, distance ? OP_JUMP | distance << 8 : nop_of(JUMP_SIZE), JUMP_SIZE);
}

#endif
