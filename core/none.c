// SPDX-License-Identifier: GPL-2.0
/*
 * The backend with no hardware. A trace of some CPUs needs the mappings that
 * were made on the others, and its tracers there write only a log.
 */
#include "core/backend.h"

static const char *none_why_absent(void)
{
	return NULL;
}

static int none_check(const struct dstrace_config *config, struct dstrace_refusal *why)
{
	return 0;
}

static int none_claim(struct dstrace_refusal *why)
{
	return 0;
}

static void none_free(void)
{
}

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
	.record_size	= 1,
	.shared		= true,
	.why_absent	= none_why_absent,
	.check		= none_check,
	.claim		= none_claim,
	.free		= none_free,
	.start		= none_start,
	.stop		= none_stop,
	.drain		= none_drain,
};
