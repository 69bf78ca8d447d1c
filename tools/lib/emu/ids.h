/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The recorder looks up the ids that translators ask for, in its own /proc. */
#ifndef DSTRACE_EMU_IDS_H
#define DSTRACE_EMU_IDS_H

#include "emu/ids_ask.h"

/* Answers @tracer, if it waits in ids_translate(). */
void ids_answer(struct pool *pool, struct emu_tracer *tracer);

/* The id that the task with this folder in /proc has in its own namespace, or -1. */
pid_t ids_innermost(const char *folder);

#endif
