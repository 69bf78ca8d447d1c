/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel aborts a restartable sequence if it preempts a thread at one of its addresses, which a
 * copy does not have. Anywhere else it clears the thread's pointer to the descriptor. So each
 * instruction of a sequence becomes a sequence of its own, which first swaps that pointer for its
 * own descriptor, and aborts if it was clear.
 */
#ifndef DSTRACE_EMU_CACHE_RSEQ_H
#define DSTRACE_EMU_CACHE_RSEQ_H

#include "cache/branches.h"

enum rseq_news {
	RSEQ_AS_KNOWN,
	RSEQ_TRANSLATED_ALREADY, /* a new sequence has fragments, so the cache must be flushed */
	RSEQ_TOO_MANY,
};

/* Notes the sequences whose descriptors @block names, before it first runs. With the lock. */
enum rseq_news rseq_search(struct thread *thread, const struct block *block);
/* Notes one that no block has named, but that the thread was found to have used. With the lock. */
enum rseq_news rseq_catch_up(struct thread *thread);
/* With the lock. */
void rseq_forget(uint64_t start, uint64_t end);

/* Where the sequence that holds @pc goes when it is aborted, or 0. */
uint64_t rseq_abort_address(uint64_t pc);

/*
 * Just before an instruction of @length bytes, if it is in a sequence. The stolen register has the
 * program's value, and @state tells what else is saved.
 */
void rseq_guard(const struct place *place, uint16_t state, size_t length);

/* For SLOT_RSEQ. */
uint64_t rseq_pointer(struct thread *thread);

/* As the kernel does before a signal: takes the thread out of a sequence that it is in. */
void rseq_abort(struct thread *thread);

/* Each time that a thread comes out of the cache, where it may sleep or see the cache flushed. */
void rseq_interrupt(struct thread *thread);

#endif
