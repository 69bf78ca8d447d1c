/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Replacing a process with an emulator, for the recorder's command and for each exec in it. */
#ifndef DSTRACE_EMU_EXEC_H
#define DSTRACE_EMU_EXEC_H

#include <signal.h>

#include "emu/program.h"
#include "emu/tracer.h"

struct exec_call {
	const char *path;
	char *const *argv;
	char *const *envp;
	struct program program;
};

/*
 * Examines the program, sets the tracer's outcome, and tells whether to call
 * exec_emulator(). If not, the caller leaves the exec to the kernel.
 */
bool exec_prepare(struct pool *pool, struct emu_tracer *tracer, struct exec_call *call);

/*
 * The caller has blocked all signals, and the program is to start with @blocked.
 * If this returns, go on as after a false exec_prepare().
 */
void exec_emulator(struct pool *pool, struct emu_tracer *tracer, const struct exec_call *call,
		   const sigset_t *blocked);

/* All of that, in the place of execvp(). It returns only a negative errno. */
int exec_command(struct pool *pool, struct emu_tracer *tracer, char *const *argv);

/*
 * A variable that would act on QEMU itself, such as LD_PRELOAD, reaches it with
 * the top bit of its first byte set. This undoes that, in place.
 */
void exec_reveal_variable(char *variable);

#endif
