/* SPDX-License-Identifier: GPL-2.0 */
/* Finding, making and linking the fragment that a thread runs next. */
#ifndef DSTRACE_EMU_CACHE_CACHE_H
#define DSTRACE_EMU_CACHE_CACHE_H

#include "cache/block.h"
#include "cache/exits.h"

/* The exit that a thread has come through. */
struct origin {
	struct exit *exit; /* or NULL */
	uint32_t generation;
};

enum verdict {
	VERDICT_RUN,   /* the thread is inside, and must come out again */
	VERDICT_FAULT, /* the CPU will not run what is there */
	VERDICT_STOP,
	VERDICT_LEAVE,
};

struct way_on {
	enum verdict verdict;
	const uint8_t *code;
	enum pool_miss why;    /* to leave; also if the CPU does run it */
	unsigned int triggers; /* a bit for each that has a place there */
};

/* For @thread->regs.rip. */
struct way_on cache_find(struct thread *thread, struct origin origin);

/* From now on, fragments compare their code a byte at a time. */
void cache_align_checks(struct thread *thread);

/* Decodes the block at @block->start once more. False if it has gone. */
bool cache_read_block(struct thread *thread, struct block *block);

#endif
