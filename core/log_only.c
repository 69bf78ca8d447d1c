// SPDX-License-Identifier: GPL-2.0
/*
 * The backend with no hardware. A trace of some CPUs needs the mappings that
 * were made on the others, and its tracers there write only a log.
 */
#include "core/log_only.h"

static int log_only_start(struct dstrace_tracer *tracer)
{
	return 0;
}

static void log_only_stop(struct dstrace_tracer *tracer)
{
}

static bool log_only_drain(struct dstrace_tracer *tracer)
{
	return false;
}

const struct dstrace_backend dstrace_log_only_backend = {
	.name		= "log",
	.unit		= DSTRACE_UNIT_NONE,
	.shared		= true,
	.start		= log_only_start,
	.stop		= log_only_stop,
	.drain		= log_only_drain,
};
