/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A recording has the ids that tasks have in the recorder's PID namespace. A translator in an inner
 * namespace cannot see those, so it asks the recorder.
 */
#ifndef DSTRACE_EMU_IDS_ASK_H
#define DSTRACE_EMU_IDS_ASK_H

#include "emu/tracer.h"

/*
 * For the thread of @tracer: the recorder's id for the thread of its process, or the child, that it
 * knows as @id. -1 if that has gone. The child of a vfork may also ask for its own id, through the
 * tracer of its parent.
 */
pid_t ids_translate(struct pool *pool, struct emu_tracer *tracer, pid_t id);

#endif
