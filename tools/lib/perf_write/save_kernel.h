/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Recording the kernel's symbols and modules, and if need be its code. */
#ifndef DSTRACE_PERF_WRITE_SAVE_KERNEL_H
#define DSTRACE_PERF_WRITE_SAVE_KERNEL_H

#include "perf_write/sink.h"

/* Fails for what it cannot read. Failures to write go to the sink. */
int save_kernel(struct sink *sink, const char *root, bool with_code, struct dstrace_error *error);

#endif
