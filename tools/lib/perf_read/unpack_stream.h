/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Unpacking input that can only be read from start to end: a pipe, a zstd file, or both. */
#ifndef DSTRACE_PERF_READ_UNPACK_STREAM_H
#define DSTRACE_PERF_READ_UNPACK_STREAM_H

#include "perf_file/records.h"

/*
 * Leaves any other file alone. Unless the input is @raw, it ends early at what is no recording.
 * After -EBADMSG @records hold what came before the damage.
 */
int unpack_stream(struct records *records, bool is_pipe, bool raw, struct dstrace_error *error);

#endif
