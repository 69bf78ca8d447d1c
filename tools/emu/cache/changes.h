/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping the regions, the fragments and the log in step with the program's mappings. With the
 * lock. Each returns false if the translator has no memory left.
 */
#ifndef DSTRACE_EMU_CACHE_CHANGES_H
#define DSTRACE_EMU_CACHE_CHANGES_H

#include "cache/regions.h"

/*
 * Whatever was in this range has been replaced. @traits are added to those that /proc tells. If
 * there is no /proc, @protection stands in for it, unless that is negative.
 */
bool change_mapped(struct thread *thread, uint64_t start, uint64_t end, unsigned int traits,
		   int protection);
bool change_unmapped(struct thread *thread, uint64_t start, uint64_t end);
bool change_protected(struct thread *thread, uint64_t start, uint64_t end, int protection);

/* The bytes in this range may be others now. */
bool change_rewritten(struct thread *thread, uint64_t start, uint64_t end);

/* Any code may have been patched, as through /proc/self/mem. */
bool change_anything(struct thread *thread);

/* Some files of code have been opened for writing, by any process. */
bool change_writable_files(struct thread *thread);

/* Trusts nothing that is known so far, since a task was killed in the middle of a change. */
bool change_start_over(struct thread *thread);

#endif
