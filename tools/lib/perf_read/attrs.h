/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The perf events of a recording: how its trace was set up, and which fields end each event's
 * records.
 */
#ifndef DSTRACE_PERF_READ_ATTRS_H
#define DSTRACE_PERF_READ_ATTRS_H

#include "perf_read/trace.h"

/* Reads the attributes of the events. In a pipe they are records, which come before @end. */
int attrs_load(struct dstrace_trace *trace, uint64_t end, struct dstrace_error *error);

#endif
