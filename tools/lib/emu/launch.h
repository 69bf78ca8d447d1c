/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_EMU_LAUNCH_H
#define DSTRACE_EMU_LAUNCH_H

#include "emu/tracer.h"

/* Like execvp(), but under the translator. It returns only a negative errno. */
int launch_command(struct pool *pool, struct emu_tracer *tracer, char *const *argv);

#endif
