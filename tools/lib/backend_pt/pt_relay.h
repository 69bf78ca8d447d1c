/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Decoding a cursor's pieces on several threads, ahead of its reader.
 *
 * A piece needs the state in which the one before left its stream. A thread that cannot wait for
 * that guesses it, by decoding from the last PSB before the piece. The reader takes the batches
 * only if the guess was right, and otherwise decodes the piece itself. So the branches and gaps are
 * those of one thread, whatever the trace holds.
 */
#ifndef DSTRACE_BACKEND_PT_PT_RELAY_H
#define DSTRACE_BACKEND_PT_PT_RELAY_H

#include "backend_pt/pt_work.h"

/* @threads includes the reader's. NULL if there is no memory. */
struct pt_relay *pt_relay_open(struct dstrace_cursor *cursor, size_t threads);

/* As pt_cursor_next_work(). It may use the cursor's decoder, or replace it. */
int pt_relay_next_work(struct pt_relay *relay, struct pt_work *work, struct dstrace_error *error);

/* After pt_work_prepare(). If the piece has been decoded from that state, moves it to the end. */
bool pt_relay_accept(struct pt_relay *relay);

/* The next batch of an accepted piece, or NULL. It lasts until the next work. */
struct pt_batch *pt_relay_next_batch(struct pt_relay *relay);

/* @relay may be NULL. */
void pt_relay_close(struct pt_relay *relay);

#endif
