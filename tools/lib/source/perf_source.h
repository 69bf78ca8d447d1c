/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The kernel's own perf drivers as a source of tracers, with no module. */
#ifndef DSTRACE_SOURCE_PERF_SOURCE_H
#define DSTRACE_SOURCE_PERF_SOURCE_H

#include "source/source.h"

extern const struct source_ops perf_source;

#endif
