/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Decoding x86 code into blocks: straight runs of instructions, each up to one that a trace can
 * show, such as a branch.
 */
#ifndef DSTRACE_DECODE_BLOCKS_H
#define DSTRACE_DECODE_BLOCKS_H

#include "model/code.h"

enum block_end {
	BLOCK_NO_CODE, /* this and the next have no instructions */
	BLOCK_NO_INSTRUCTION,
	BLOCK_GOES_ON,
	BLOCK_PTWRITE,
	BLOCK_SETS_CR3,
	BLOCK_JUMP,
	BLOCK_CALL,
	BLOCK_CONDITIONAL,
	BLOCK_INDIRECT_JUMP,
	BLOCK_INDIRECT_CALL,
	BLOCK_RETURN,
	BLOCK_FAR, /* also system calls, software interrupts and their returns */
};

struct block {
	uint64_t start;
	uint64_t last; /* the address of its last instruction */
	uint64_t next;
	union {
		uint64_t target;     /* of a direct branch */
		const char *missing; /* BLOCK_NO_CODE: as in struct fetch */
	};
	enum block_end end;
	bool transient; /* these two are as in struct fetch */
	bool in_doubt;
};

static inline bool block_is_direct(const struct block *block)
{
	return block->end == BLOCK_JUMP || block->end == BLOCK_CALL ||
	       block->end == BLOCK_CONDITIONAL;
}

static inline bool block_is_indirect(const struct block *block)
{
	return block->end == BLOCK_INDIRECT_JUMP || block->end == BLOCK_INDIRECT_CALL ||
	       block->end == BLOCK_RETURN || block->end == BLOCK_FAR;
}

/* Whether what follows it can run next, with no branch in a user-mode trace. */
static inline bool block_may_go_on(const struct block *block)
{
	return block->end == BLOCK_GOES_ON || block->end == BLOCK_PTWRITE ||
	       block->end == BLOCK_SETS_CR3 || block->end == BLOCK_CONDITIONAL ||
	       block->end == BLOCK_FAR;
}

/* A call of the next instruction only reads the instruction pointer, and PT keeps no note of it. */
static inline bool block_calls_directly(const struct block *block)
{
	return block->end == BLOCK_CALL && block->target != block->next;
}

struct blocks;
struct block_pool;

/* A cache of a fixed size, which ends with free(). NULL if there is no memory. */
struct blocks *blocks_open(struct code *code);

/* From now on it looks in @pool before it decodes, and adds to it. @pool may be NULL. */
void blocks_share(struct blocks *blocks, struct block_pool *pool);

/* @bits is 16, 32 or 64. The block lasts until the next call. NULL if there is no memory. */
const struct block *blocks_find(struct blocks *blocks, const struct code_view *view,
				uint64_t address, unsigned int bits);

/* The same without the cache, for a caller that has its own. False if there is no memory. */
bool blocks_decode(struct blocks *blocks, const struct code_view *view, uint64_t address,
		   unsigned int bits, struct block *block);

#endif
