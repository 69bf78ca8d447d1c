/* SPDX-License-Identifier: GPL-2.0 */
/* The ways from translated code back to the translator. */
#ifndef DSTRACE_EMU_CACHE_EXITS_H
#define DSTRACE_EMU_CACHE_EXITS_H

#include "cache/points.h"

enum exit_kind {
	EXIT_FULL,   /* the step is */
	EXIT_LOOKUP, /* an indirect branch has not found its target, or the step is full */
	EXIT_JUMP,   /* a recorded branch is not linked yet */
	EXIT_TAKEN,  /* nor is a conditional one, which also lacks the code that records it */
	EXIT_DEAD,   /* the fragment has been switched off */
	EXIT_STALE,  /* the program's code is no longer what the fragment was made from */
	EXIT_ABORT,  /* of a restartable sequence */
	EXIT_SYSCALL,
	EXIT_INT_80,
	EXIT_INT3,
	EXIT_INT1,
};

struct exit {
	/* Its offset is that of the displacement to patch, or for EXIT_STALE a fragment's number.
	 */
	struct point point;
	uint8_t kind;
	uint8_t length; /* of an instruction that enters the kernel */
};

/* Writes the gate, and the exits that all code shares. */
void exits_begin(void);

/* Returns the code that takes it. */
uint8_t *exit_add(struct exit exit);
/* EXIT_FULL or EXIT_LOOKUP. */
uint8_t *exit_shared(enum exit_kind kind);

struct exit *exit_numbered(uint32_t number);

#endif
