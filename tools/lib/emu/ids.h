/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A recording has the ids that tasks have in the recorder's PID namespace. An emulator in an inner
 * namespace cannot see those, so it asks the recorder, which looks them up in its own /proc.
 */
#ifndef DSTRACE_EMU_IDS_H
#define DSTRACE_EMU_IDS_H

#include "emu/tracer.h"

/*
 * For the thread of @tracer: the recorder's id for the thread of its process, or the child, that it
 * knows as @id. -1 if that has gone.
 */
pid_t ids_translate(struct pool *pool, struct emu_tracer *tracer, pid_t id);

/* For the recorder: answers all who wait in ids_translate(). */
void ids_answer(struct pool *pool);

/* The id that the task with this folder in /proc has in its own namespace, or -1. */
pid_t ids_innermost(const char *folder);

#endif
