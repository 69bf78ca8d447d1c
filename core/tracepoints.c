// SPDX-License-Identifier: GPL-2.0
#include "core/tracer.h"

#define CREATE_TRACE_POINTS
#include "core/tracepoints.h"
