/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory of the subject, which runs random code, and the board that it shares with its judge.
 * The layout is the same in 32-bit code.
 *
 * The code is a row of pieces. Each begins by storing its number in the board's marker, which the
 * judge watches with a debug register. A fault ends a piece, and the last one always faults. A
 * round is one run through them all.
 */
#ifndef SEQUENCES_BOARD_H
#define SEQUENCES_BOARD_H

#include <stdint.h>

#define PAGE 4096

/* Offsets from the base. The page after the data is not mapped. */
#define CODE_SIZE    (256 * PAGE)
#define BOARD_OFFSET CODE_SIZE
#define DATA_OFFSET  (BOARD_OFFSET + PAGE)
#define STACK_TOP    (DATA_OFFSET + PAGE / 2)
#define HOLE_OFFSET  (DATA_OFFSET + PAGE)

/* In the marker: a handler has filled in @seen, and waits for an order. */
#define REPORT UINT32_MAX

#define ASYNC_SIGNAL 40

/* As instructions number them. */
enum {
	AX,
	CX,
	DX,
	BX,
	SP,
	BP,
	SI,
	DI,
	R8,
	R9,
	R10,
	R11,
	REGISTERS = 16
};

/* What a handler sees. */
struct context {
	uint64_t registers[REGISTERS];
	uint64_t ip, flags, segments;
	uint64_t signal, code, address, trap, error;
	uint8_t vectors[3072];
};

enum order {
	ORDER_GO_ON,
	ORDER_SKIP,    /* to @next.ip, with an empty stack */
	ORDER_RESTART, /* with all of @next's registers, and vectors of zero */
	ORDER_EXIT,
};

struct board {
	uint32_t marker;
	uint32_t order;
	uint64_t base;
	uint32_t writable; /* the code is copied to memory that may be written */
	uint32_t cold;	   /* and mapped anew for each round */
	struct context seen;
	struct {
		uint64_t registers[REGISTERS];
		uint64_t ip;
	} next;
	uint8_t data[PAGE] __attribute__((aligned(PAGE)));
};

_Static_assert(sizeof(struct board) == HOLE_OFFSET - BOARD_OFFSET, "the data is its last page");

#endif
