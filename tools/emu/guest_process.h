/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the emulated process that all of the plugin's files share. */
#ifndef EMU_GUEST_PROCESS_H
#define EMU_GUEST_PROCESS_H

#include "emu/tracer.h"

#define EXIT_OWN_FAILURE 125

struct guest_process {
	struct pool *pool;
	struct emu_tracer *first_tracer;
	bool started;
	pid_t pid; /* as the recorder knows it; 0 if no thread has been traced */
};

extern struct guest_process process;

#endif
