/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The recorder's list of tracers, with their rings mapped. */
#ifndef DSTRACE_LIVE_TRACERS_H
#define DSTRACE_LIVE_TRACERS_H

#include "live/recorder_state.h"

/* Maps the tracers that the source has announced since the last call. */
int recorder_collect(struct dstrace_recorder *recorder, struct dstrace_error *error);

/* After collecting with no pump: makes the descriptor readable if a pump is due. */
void recorder_remind(const struct dstrace_recorder *recorder);

/* The last tracer takes its place. */
void recorder_remove_tracer(struct dstrace_recorder *recorder, size_t index);

void mapped_tracer_free(struct mapped_tracer *tracer);

#endif
