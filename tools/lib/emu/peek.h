/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The recorder's side of a look at a translated thread; see struct source_ops. */
#ifndef DSTRACE_EMU_PEEK_H
#define DSTRACE_EMU_PEEK_H

#include "emu/tracer.h"

/* What the thread has published, if it is in a system call. */
bool peek_at_call(struct pool *pool, struct emu_tracer *tracer, struct dstrace_log_moment *moment);

/* Makes a thread that is in a system call log a look, and then make that call again. */
bool peek_by_poke(struct emu_tracer *tracer);

#endif
