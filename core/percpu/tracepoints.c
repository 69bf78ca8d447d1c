// SPDX-License-Identifier: GPL-2.0
/* Defines the tracepoints that tracepoints.h declares. */
#include "core/percpu/tracer.h"

#define CREATE_TRACE_POINTS
#include "core/percpu/tracepoints.h"
