/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A point tells how to get the state of the program from the registers, at some place in the cache.
 * Each byte of code has one, so a signal can be delivered wherever it arrives. A branch that is
 * half recorded counts as taken.
 */
#ifndef DSTRACE_EMU_CACHE_POINTS_H
#define DSTRACE_EMU_CACHE_POINTS_H

#include "base/state.h"

enum point_state {
	STOLEN_SAVED = 1 << 0, /* else the stolen register has the program's value */
	RCX_SAVED = 1 << 1,
	RCX_SWAPPED = 1 << 2, /* it is in the stolen register */
	SCRATCH_SAVED = 1 << 3,
	FLAGS_IN_AX = 1 << 4, /* as LAHF and SETO leave them */
	PC_MOVES = 1 << 5,    /* the code from here on is a plain copy */
	PC_IN_SCRATCH = 1 << 6,
	PC_IN_JOURNAL = 1 << 7,
};

/* The state while register @reg is saved in SLOT_SCRATCH. */
#define SCRATCH(reg) (SCRATCH_SAVED | (reg) << 8)

struct point {
	uint64_t pc;
	uint32_t offset; /* in ZONE_CODE; the point holds up to the next */
	uint16_t tag;	 /* of the event that brings the journal to @pc */
	uint16_t state;
};

/* The numbers of registers in instructions. */
enum reg {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	R8,
	R9,
	R10,
	R11
};

/* It holds the index into the step. Compilers use it least, and no instruction of 64-bit code
 * implies it. */
#define STOLEN (space.wide ? R11 : RDI)
/* It holds the target of an indirect branch. */
#define TARGET (space.wide ? R10 : RDX)

/* For the next byte of code. */
void point_add(uint64_t pc, uint16_t tag, uint16_t state);

struct point point_at(uint64_t address);

/* Turns @thread->regs into the program's, and returns the event that the journal lacks. */
uint64_t point_recover(struct thread *thread, const struct point *point);

#endif
