// SPDX-License-Identifier: GPL-2.0
#include "core/percpu/tracer.h"

#define CREATE_TRACE_POINTS
#include "core/percpu/tracepoints.h"
