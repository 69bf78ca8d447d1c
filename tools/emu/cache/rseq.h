/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel restarts a restartable sequence by its address, which a copy does not have. */
#ifndef DSTRACE_EMU_CACHE_RSEQ_H
#define DSTRACE_EMU_CACHE_RSEQ_H

#include "cache/block.h"

/* Whether @insn, at @pc, takes the address of the descriptor of a sequence that follows. */
bool rseq_begins(const struct thread *thread, uint64_t pc, const struct insn *insn);

#endif
