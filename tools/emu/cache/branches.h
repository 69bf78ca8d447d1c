/* SPDX-License-Identifier: GPL-2.0 */
/* The code that records a branch, and takes it. */
#ifndef DSTRACE_EMU_CACHE_BRANCHES_H
#define DSTRACE_EMU_CACHE_BRANCHES_H

#include "cache/block.h"
#include "cache/exits.h"

/* What is known at the place that is being written. */
struct place {
	const struct block *block;
	uint64_t pc;
	unsigned int not_taken;
	uint16_t state; /* STOLEN_SAVED, or 0 */
};

/* A point at which @place->pc has not run yet. */
void point_before(const struct place *place, uint16_t state);

/* For each instruction but a plain one. */
void put_branch(struct place *place, const struct insn *insn);

/* Goes on in the fragment at @place->pc, after a block that has no branch at its end. */
void put_pass(const struct place *place);

/* Each of these returns its entry, and runs on into whatever is written next. */

/* Records the conditional branch of @exit. */
uint8_t *put_taken(const struct exit *exit);
/* Where indirect branches land that may be for @pc. The others go on to @otherwise. */
uint8_t *put_landing(uint64_t pc, const uint8_t *otherwise);

#endif
