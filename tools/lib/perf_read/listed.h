/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Steps that are kept in a list in memory, for files that have no notes: perf's, and bare PT. */
#ifndef DSTRACE_PERF_READ_LISTED_H
#define DSTRACE_PERF_READ_LISTED_H

#include "perf_read/trace.h"

/* As the reason of a step of branches: it is of its thread, but in no address space. */
#define STEP_HAS_NO_MAPPINGS 1

/* Makes the list the source of steps. */
void listed_begin(struct dstrace_trace *trace);

/* Fills in the step's process and places. False if there is no memory. */
bool listed_add_step(struct dstrace_trace *trace, struct step step);

#endif
