/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Runs a keeper on a thread of its own. Whoever reads the rings must never wait long for a file:
 * a traced process may serve it through FUSE, as an AppImage does, and be waiting for that reader.
 */
#ifndef DSTRACE_KEEP_KEEPER_THREAD_H
#define DSTRACE_KEEP_KEEPER_THREAD_H

#include "keep/keeper.h"

struct keeper_thread;

struct late_identity {
	uint64_t ticket;
	struct identity identity;
};

/* NULL if there is no memory. */
struct keeper_thread *keeper_thread_open(void);

/* Does what is left first. @thread may be NULL. */
void keeper_thread_close(struct keeper_thread *thread);

/* These three are as the keeper's own, and do not wait. */
void keeper_thread_take(struct keeper_thread *thread, const struct dstrace_ioc_file *file);
void keeper_thread_notice(struct keeper_thread *thread, const struct dstrace_origin *at,
			  const struct dstrace_writer_mapping *mapping);
void keeper_thread_expect_notices(struct keeper_thread *thread);

/* Sets @identity and returns 0; or, if that takes too long, a ticket for a late identity. */
uint64_t keeper_thread_identify(struct keeper_thread *thread, const struct dstrace_origin *at,
				const struct dstrace_writer_mapping *mapping,
				struct identity *identity);

/* Looks for JIT compilers that have ended. With @all it takes all to have, and waits. */
void keeper_thread_poll(struct keeper_thread *thread, bool all);

/* Each takes a result. False if there is none, or while the thread is busy. */
bool keeper_thread_next_late(struct keeper_thread *thread, struct late_identity *late);
bool keeper_thread_next_names(struct keeper_thread *thread, struct jit_names *names);

/* Waits until every file is identified, and then with @copies until it is in the cache. */
int keeper_thread_wait(struct keeper_thread *thread, bool copies, struct dstrace_error *error);

#endif
