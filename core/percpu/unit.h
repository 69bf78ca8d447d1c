/* SPDX-License-Identifier: GPL-2.0 */
/* Starting and stopping the hardware of a resident tracer. */
#ifndef DSTRACE_PERCPU_UNIT_H
#define DSTRACE_PERCPU_UNIT_H

#include "core/percpu/tracer.h"

int dstrace_unit_try_start(struct dstrace_tracer *tracer);
void dstrace_start_or_block(struct dstrace_tracer *tracer);
void dstrace_unit_stop(struct dstrace_tracer *tracer);

/* For a drain: the unit cannot go on for now, or until the front end starts it again. */
void dstrace_block(struct dstrace_tracer *tracer, int err);
void dstrace_halt(struct dstrace_tracer *tracer, enum dstrace_gap_reason reason);

void dstrace_forbid_starts(bool forbidden);

#endif /* DSTRACE_PERCPU_UNIT_H */
