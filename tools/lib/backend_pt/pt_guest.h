/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A hypervisor such as a fuzzer's may trace its guest alone. The code that is given with such a
 * trace can only be the guest's.
 */
#ifndef DSTRACE_BACKEND_PT_PT_GUEST_H
#define DSTRACE_BACKEND_PT_PT_GUEST_H

#include "perf_read/trace.h"

/* Sets of_guest if a file of bare packets begins in a guest, and samples of it show no host. */
int pt_detect_guest(struct dstrace_trace *trace, struct dstrace_error *error);

#endif
