/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The features of perf.data, such as the CPU and build ids: in a file after the records, and in a
 * pipe among them.
 */
#ifndef DSTRACE_PERF_READ_FEATURES_H
#define DSTRACE_PERF_READ_FEATURES_H

#include "perf_read/trace.h"

/* Makes @feature the body of one. False if the file lacks it, or has lost it. */
bool features_find(struct dstrace_trace *trace, enum feature bit, struct record *feature);

/* Takes what the features say of the CPU and the events. Damage costs only that. */
void features_describe(struct dstrace_trace *trace);

/* After the records: gives the build ids to the machine, and checks that the file is whole. */
int features_finish(struct dstrace_trace *trace, struct dstrace_error *error);

#endif
