/* SPDX-License-Identifier: GPL-2.0 */
/* What a decoder has to tell of an instruction. The rest is read from its bytes. */
#ifndef DSTRACE_EMU_CACHE_FORM_H
#define DSTRACE_EMU_CACHE_FORM_H

#include "base/state.h"

enum insn_kind {
	INSN_PLAIN,
	INSN_CONDITIONAL,
	INSN_LOOP, /* or JRCXZ; they have no form with a long displacement */
	/* These end a block. */
	INSN_JUMP,
	INSN_CALL,
	INSN_INDIRECT_JUMP,
	INSN_INDIRECT_CALL,
	INSN_RETURN,
	INSN_SYSCALL,
	INSN_INT_80,
	INSN_INT3,
	INSN_INT1,
	/* These are not translated. */
	INSN_FOREIGN,
	INSN_OUR_SEGMENT,
};

enum writes {
	WRITES_NOTHING, /* in memory */
	WRITES_STACK,
	WRITES_OPERAND, /* that of its ModRM */
	WRITES_ANYWHERE,
};

/* The same for all instructions with one opcode, whatever their registers and constants. */
struct shape {
	uint16_t is_known : 1;
	uint16_t kind : 4;
	uint16_t tail : 4; /* bytes of constants at the end */
	uint16_t writes : 2;
	uint16_t sets_reg : 1;	 /* as in struct insn */
	uint16_t sets_flags : 1; /* all of them, as POPF does */
};

struct form {
	struct shape shape;
	uint8_t length;
	uint8_t opcode;
	uint8_t modrm; /* its offset, or 0 */
	uint8_t rex;   /* the bits W, R, X and B, from whichever prefix has them */
	uint8_t vvvv;
	uint8_t segment; /* the prefix for FS or GS, or 0 */
	bool short_address;
	bool is_plainly_encoded; /* its length follows from its opcode and its ModRM */
};

#define REX_W 8
#define REX_R 4
#define REX_X 2
#define REX_B 1

/* Asks Zydis. False if the @size bytes hold no instruction. */
bool form_decode(struct thread *thread, const uint8_t *bytes, size_t size, struct form *form);

#endif
