/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Naming the traces of other CPUs, which perf records and dstrace cannot decode. */
#ifndef DSTRACE_PERF_READ_OTHER_TRACES_H
#define DSTRACE_PERF_READ_OTHER_TRACES_H

#include "perf_file/records.h"

/* As in "it holds ...". @kind is that of an AUXTRACE_INFO record. */
const char *other_trace_name(uint32_t kind);

/* These fill @error, and return -ENOTSUP. */
int other_trace_refuse(const struct records *records, uint32_t kind, struct dstrace_error *error);

/* For a file that begins with SWAPPED_FILE_MAGIC. */
int other_trace_refuse_big_endian(struct records *records, struct dstrace_error *error);

#endif
