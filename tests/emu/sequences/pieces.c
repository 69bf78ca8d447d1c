// SPDX-License-Identifier: GPL-2.0
/* Branches, the stack, strings and faults, nested at random around plain instructions. */
#include <sys/syscall.h>

#include "code.h"

#define CLOSE_32_BIT 6
/* The numbers of the indirect branches among the instructions that begin with 0xff. */
#define CALL 2
#define JUMP 4

static void emit_body(void);

static uint64_t here(void)
{
	return code.base + code.size;
}

/* Of a branch whose target is to come. */
struct hole {
	size_t at, size;
	bool relative;
};

static struct hole emit_hole(size_t size)
{
	emit_number(0, size);
	return (struct hole){ code.size - size, size, true };
}

/* False if this place is out of its reach. */
static bool land(struct hole hole)
{
	size_t distance = code.size - hole.at - hole.size;

	patch(hole.at, hole.relative ? distance : here(), hole.size);
	return hole.size > 1 || distance <= INT8_MAX;
}

static struct hole emit_set_later(int reg)
{
	emit_set(reg, 0);
	return (struct hole){ code.size - word_size(), word_size(), false };
}

static void emit_with_register(int opcode, int reg)
{
	if (reg >= 8)
		EMIT(0x41);
	EMIT(opcode | reg % 8);
}

static void emit_push(int reg)
{
	emit_with_register(0x50, reg);
}

static void emit_pop(int reg)
{
	emit_with_register(0x58, reg);
}

static void emit_junk(void)
{
	emit_number(random_word(), below(6));
}

/* A hint, BND, or a REX that changes nothing. */
static void emit_idle_prefix(void)
{
	if (ONE_IN(5))
		EMIT(ONE_OF(0x2e, 0x3e, 0xf2, code.wide ? 0x48 : 0xf2));
}

static struct hole emit_jump(void)
{
	bool is_short = ONE_IN(2);

	emit_idle_prefix();
	EMIT(is_short ? 0xeb : 0xe9);
	return emit_hole(is_short ? 1 : 4);
}

/* To where @reg points, by way of it or of memory. */
static void emit_indirect(int kind, int reg)
{
	uint64_t slot = random_data_address();
	int base = random_register(), index = random_register(), form = below(5);

	if (form == 0) {
		emit_idle_prefix();
		emit_rex(0, 0, reg);
		EMIT(0xff, 0xc0 | kind << 3 | reg % 8);
		return;
	}
	emit_rex(reg, 0, 0);
	if (form == 1) {
		/* A call overwrites its own operand. */
		EMIT(0x89, 0x44 | reg % 8 << 3, 0x24, -word_size());
		EMIT(0xff, 0x44 | kind << 3, 0x24, -word_size());
		return;
	}
	EMIT(0x89);
	emit_operand(reg, slot, 0);
	if (form == 2 || base == index) {
		emit_idle_prefix();
		EMIT(0xff);
		emit_operand(kind, slot, 0);
		return;
	}
	emit_set(index, 3);
	emit_set(base, slot - 3 * 8 - 16);
	emit_rex(0, index, base);
	EMIT(0xff, 0x44 | kind << 3, 0xc0 | index % 8 << 3 | base % 8, 16);
}

/* Each of these may fail for a short branch's reach, and is then taken back. */

static bool plain(void)
{
	emit_plain();
	return true;
}

static bool conditional(void)
{
	struct hole hole;

	emit_idle_prefix();
	if (ONE_IN(2)) {
		EMIT(0x70 | below(16));
		hole = emit_hole(1);
	} else {
		EMIT(0x0f, 0x80 | below(16));
		hole = emit_hole(4);
	}
	if (!ONE_IN(6))
		emit_body();
	return land(hole);
}

/* JRCXZ and the LOOPs, forwards, with counts that are 0 or 1 in some widths only. */
static bool counted_skip(void)
{
	struct hole hole;

	if (!ONE_IN(4))
		emit_set(CX, below(2) | (uint64_t)ONE_OF(0, 1, 1 << 16) << 16);
	if (ONE_IN(3))
		EMIT(0x67);
	EMIT(0xe0 + below(4));
	hole = emit_hole(1);
	emit_body();
	return land(hole);
}

static bool loop(void)
{
	int reg = ONE_IN(2) ? CX : random_register();
	size_t top;

	emit_set(reg, 2);
	top = code.size;
	emit_push(reg);
	emit_body();
	emit_pop(reg);
	if (reg == CX) {
		EMIT(0xe0 + below(3));
	} else {
		emit_rex(0, 0, reg);
		EMIT(0xff, 0xc8 | reg % 8, 0x75); /* DEC, JNZ */
	}
	EMIT(top - code.size - 1);
	return code.size - top <= -INT8_MIN;
}

static bool jump(void)
{
	int reg = random_register();
	struct hole hole = ONE_IN(3) ? emit_jump() : emit_set_later(reg);

	if (!hole.relative && ONE_IN(4)) {
		emit_push(reg);
		EMIT(0xc3);
	} else if (!hole.relative) {
		emit_indirect(JUMP, reg);
	}
	emit_junk();
	return land(hole);
}

static bool call(void)
{
	int reg = random_register(), arguments = ONE_OF(0, 0, 1, 2), skipped = ONE_OF(0, 0, 0, 3);
	struct hole function, over;

	for (int i = 0; i < arguments; i++)
		emit_push(random_register());
	if (ONE_IN(2)) {
		emit_idle_prefix();
		EMIT(0xe8);
		function = emit_hole(4);
	} else {
		function = emit_set_later(reg);
		emit_indirect(CALL, reg);
	}
	emit_number(random_word(), skipped);
	over = emit_jump();
	land(function);
	emit_body();
	if (skipped) {
		emit_rex(0, 0, 0);
		EMIT(0x83, 0x04, 0x24, skipped); /* ADD to the return address */
	}
	if (ONE_IN(4))
		EMIT(ONE_OF(0xf2, 0xf3));
	if (arguments || ONE_IN(8))
		EMIT(0xc2, arguments * word_size(), 0);
	else
		EMIT(0xc3);
	return land(over);
}

static bool stack(void)
{
	switch (below(8)) {
	case 0:
		EMIT(0xe8, 0, 0, 0, 0);
		break;
	case 1:
		EMIT(0xff);
		emit_operand(6, random_data_address(), 0);
		break;
	case 2:
		EMIT(0x9c); /* PUSHF */
		break;
	case 3: /* POPF of the arithmetic flags and the direction */
		EMIT(0x68);
		emit_number(random_word() & 0xcd5, 4);
		EMIT(0x9d);
		return true;
	case 4:
		EMIT(0xc8, 32, 0, 0, 0x54, 0x5c, 0xc9); /* ENTER, PUSH SP, POP SP, LEAVE */
		return true;
	default:
		emit_push(random_register());
	}
	emit_body();
	if (ONE_IN(4)) {
		EMIT(0x8f);
		emit_operand(0, random_data_address(), 0);
	} else {
		emit_pop(random_register());
	}
	return true;
}

/* Some run off the end of the data. */
static bool string(void)
{
	emit_set(SI, random_data_address());
	emit_set(DI, ONE_IN(6) ? code.base + HOLE_OFFSET - 8 : random_data_address());
	emit_set(CX, below(5));
	if (!ONE_IN(4))
		EMIT(ONE_OF(0xf3, 0xf3, 0xf2));
	if (ONE_IN(2))
		emit_rex(0, 0, 0);
	EMIT(ONE_OF(0xa4, 0xa6, 0xaa, 0xac, 0xae) | below(2));
	return true;
}

/* More branches that are not taken, or more bytes, than one event of the journal can tell. */
static bool long_run(void)
{
	if (ONE_IN(4)) {
		for (int i = 40 + below(8); i; i--)
			EMIT(0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0);
	} else {
		EMIT(0xf8); /* CLC */
		for (int i = 6 + below(4); i; i--)
			EMIT(0x72, 0);
	}
	return true;
}

static bool system_call(void)
{
	emit_set(AX, code.wide ? SYS_close : CLOSE_32_BIT);
	emit_set(code.wide ? DI : BX, -1);
	if (code.wide)
		EMIT(0x0f, 0x05);
	else
		EMIT(0xcd, 0x80);
	return true;
}

static void emit_item(void)
{
	static const struct {
		unsigned int weight;
		bool (*emit)(void);
	} kinds[] = { { 84, plain },   { 24, conditional }, { 10, counted_skip }, { 10, loop },
		      { 20, jump },    { 24, call },	    { 16, stack },	  { 7, string },
		      { 4, long_run }, { 1, system_call } };
	static int depth;
	unsigned int lot = depth < 2 ? below(200) : 0, kind = 0;
	size_t start = code.size;

	while (lot >= kinds[kind].weight)
		lot -= kinds[kind++].weight;
	depth++;
	while (!kinds[kind].emit())
		code.size = start;
	depth--;
}

static void emit_body(void)
{
	for (int i = 1 + below(2); i; i--)
		emit_item();
}

static void emit_fault(void)
{
	uint64_t hole = code.base + HOLE_OFFSET;
	uint64_t targets[] = { 0, hole, random_data_address(), code.wide ? 1ULL << 62 : 16 };
	int reg = random_register(), kind = ONE_OF(CALL, JUMP);

	switch (below(10)) {
	case 0:
		EMIT(ONE_OF(0xcc, 0xf4)); /* INT3, HLT */
		break;
	case 1:
		emit_number(ONE_OF(0x0b0f, 0xffff, 0x03cd, 0x41cd), 2); /* UD2, nothing, INT */
		break;
	case 2:
		emit_set(reg, 0);
		emit_rex(0, 0, reg);
		EMIT(0xf7, 0xf0 | reg % 8); /* DIV */
		break;
	case 3:
		emit_rex(reg, 0, 0);
		EMIT(ONE_OF(0x01, 0x03, 0x87)); /* ADD, XCHG */
		emit_operand(reg, hole, 0);
		break;
	case 4:
		EMIT(0xff);
		emit_operand(kind, hole, 0);
		break;
	case 5:
		emit_set(SP, hole + 64);
		EMIT(ONE_OF(0xe8, 0xc3, 0xc2), 8, 0, 0, 0);
		break;
	case 6:
		emit_set(SP, hole + 64);
		emit_rex(0, 0, reg);
		EMIT(0xff, 0xc0 | CALL << 3 | reg % 8);
		break;
	case 7:
		EMIT(ONE_OF(0xe8, 0xe9));
		emit_number(hole - here() - 4, 4);
		break;
	case 8:
		emit_set(reg, targets[below(4)]);
		emit_push(reg);
		EMIT(0xc3);
		break;
	default:
		/* A call of the last may or may not have stored its return address. */
		emit_set(reg, targets[below(kind == CALL ? 3 : 4)]);
		emit_indirect(kind, reg);
	}
}

void emit_pieces(uint64_t *starts, unsigned int count, bool calls_kernel)
{
	for (unsigned int i = 0; i < count; i++) {
		starts[i] = here();
		EMIT(0xc7);
		emit_operand(0, code.base + BOARD_OFFSET + offsetof(struct board, marker), 4);
		emit_number(i, 4);
		if (calls_kernel)
			system_call();
		emit_body();
		emit_item();
		if (i == count - 1)
			EMIT(0x0f, 0x0b);
		else if (ONE_IN(4))
			emit_fault();
		else
			land(emit_jump());
	}
}
