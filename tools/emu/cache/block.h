/* SPDX-License-Identifier: GPL-2.0 */
/* A block is the code of the program that one fragment copies: it runs on past branches not taken.
 */
#ifndef DSTRACE_EMU_CACHE_BLOCK_H
#define DSTRACE_EMU_CACHE_BLOCK_H

#include "cache/form.h"
#include "emu/journal.h"

#define BLOCK_INSTRUCTIONS 64

struct insn {
	int64_t operand; /* a branch's target, a RIP-relative address, or what RET pops besides */
	uint16_t offset; /* in the block */
	uint8_t length;
	uint8_t kind;
	uint8_t opcode;
	uint8_t modrm; /* its offset */
	uint8_t reg;   /* with the bit from REX or VEX */
	uint8_t vvvv;
	uint8_t segment; /* the prefix for FS or GS, or 0 */
	bool rex_b, rex_x, rex_w;
	bool short_address;
	bool rip_relative;
	bool sets_reg; /* a MOV or LEA that leaves nothing of the old value in @reg */
	bool uses_stolen;
	bool may_write_code;
};

struct block {
	uint64_t start;
	size_t size;
	size_t count;
	bool checked; /* the code may change at any time, with no system call */
	bool aligned; /* its checks must not trip the alignment check of the CPU */
	struct insn insns[BLOCK_INSTRUCTIONS];
	uint8_t bytes[MOST_DISTANCE + 16];
};

/*
 * Decodes from @block->start, with @fetched of its bytes there, up to the first instruction that
 * begins @limit bytes on. If none can be translated, @count is 0: then either @why is the reason
 * and it returns false, or the bytes are no whole instruction.
 */
bool block_decode(struct thread *thread, struct block *block, size_t fetched, size_t limit,
		  enum pool_miss *why);

#endif
