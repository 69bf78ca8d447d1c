// SPDX-License-Identifier: GPL-2.0
/*
 * The backend that uses no hardware. A trace of some CPUs also needs the mappings that are made on
 * the other CPUs, so those get tracers that write only a log.
 */
#include "core/log_only.h"

static const char *log_only_detect(struct dstrace_backend *backend)
{
	backend->record_size = 1;
	return NULL;
}

static int log_only_check(const struct dstrace_config *config, struct dstrace_refusal *why)
{
	return 0;
}

static int log_only_claim(struct dstrace_refusal *why)
{
	return 0;
}

static void log_only_free(void)
{
}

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

struct dstrace_backend dstrace_log_only_backend __ro_after_init = {
	DSTRACE_BACKEND("log", NULL, log_only_detect, log_only_check, log_only_claim,
			log_only_free, log_only_start, log_only_stop, log_only_drain),
	.no_hardware	= true,
};
