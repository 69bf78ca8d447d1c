/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_CACHE_LOG_H
#define DSTRACE_EMU_CACHE_LOG_H

#include "base/state.h"

/*
 * Logs a change that concerns all threads, after dating the branches that they have taken so far.
 * The first takes the lock, and the second has it.
 */
void log_change(struct thread *thread, unsigned int type, struct dstrace_log_header *record,
		size_t size);
void log_change_locked(struct thread *thread, unsigned int type, struct dstrace_log_header *record,
		       size_t size);

#endif
