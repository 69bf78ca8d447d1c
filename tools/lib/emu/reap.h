/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The recorder ends the tracers that their threads cannot end themselves. */
#ifndef DSTRACE_EMU_REAP_H
#define DSTRACE_EMU_REAP_H

#include "emu/tracer.h"

/* Those whose threads have died. */
void reap_dead(struct pool *pool);

/* All, once the pool is closed. */
void reap_all(struct pool *pool);

#endif
