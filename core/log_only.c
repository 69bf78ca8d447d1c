// SPDX-License-Identifier: GPL-2.0
/*
 * The backend with no hardware. A trace of some CPUs needs the mappings that
 * were made on the others, and its tracers there write only a log.
 */
#include "core/base/backend.h"

static int none_start(struct dstrace_tracer *tracer)
{
	return 0;
}

static void none_stop(struct dstrace_tracer *tracer)
{
}

static bool none_drain(struct dstrace_tracer *tracer)
{
	return false;
}

const struct dstrace_backend dstrace_none_backend = {
	.name		= "log",
	.unit		= DSTRACE_UNIT_NONE,
	.shared		= true,
	.start		= none_start,
	.stop		= none_stop,
	.drain		= none_drain,
};
