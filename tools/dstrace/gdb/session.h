/* SPDX-License-Identifier: GPL-2.0 */
/* The program that GDB is shown: its files, its threads, and the data of its last moment. */
#ifndef GDB_SESSION_H
#define GDB_SESSION_H

#include "core.h"
#include "history/thread.h"

/* It starts as all zeros. */
struct session {
	const struct program *program;
	size_t programs;     /* in the recording */
	const char *sysroot; /* or NULL */
	struct dstrace_symbols *symbols;
	struct modules modules;
	struct runs runs;
	struct core core;
	LIST(struct thread *) threads;
	struct thread *first; /* that GDB shows: the one that crashed, if any did */
	size_t threads_moved; /* from their ends */
	bool has_data;	      /* for the last moment */
};

/* @core may be NULL. False after a message. */
bool session_open(struct session *session, const struct program *program, const char *core);

/* Frees what it holds of the trace. The rest lasts until the exit. */
void session_close(struct session *session);

/* Or NULL. */
struct thread *session_thread(const struct session *session, long id);

static inline bool session_shows_data(const struct session *session)
{
	return session->has_data && !session->threads_moved;
}

#endif
