/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Taking the translator out of a process whose trace is over. */
#ifndef DSTRACE_EMU_ATTACH_UNDO_H
#define DSTRACE_EMU_ATTACH_UNDO_H

#include "emu/attach_survey.h"
#include "emu/pool.h"

/* Runs each thread until it has left the translator, and holds it. @pool is NULL unless it is ours.
 */
int undo_translation(struct freeze *freeze, const struct survey *survey, struct pool *pool);

/* Then unmaps all of ours, unless seccomp forbids that. -EBUSY if some of it is still in use. */
int undo_mappings(struct freeze *freeze, const struct survey *survey);

#endif
