/* SPDX-License-Identifier: GPL-2.0 */
/* The emulated process as a whole. */
#ifndef EMU_GUEST_PROCESS_H
#define EMU_GUEST_PROCESS_H

#include "emu/tracer.h"

#define EXIT_OWN_FAILURE 125

struct guest_process {
	struct pool *pool;
	struct emu_tracer *first_tracer;
	bool started;
};

extern struct guest_process process;

/* When the program is loaded, and about to run its first instruction. */
void process_start(void);

/* In the child of a fork, where only the calling thread is left. */
void process_forked(void);

#endif
