// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The list of sources. A new one is a file that defines a struct source_ops, and a row here. */
#include "source/source.h"
#include "base/array.h"
#include "base/error.h"
#include "source/device_source.h"
#include "source/emu_source.h"
#include "source/perf_source.h"

#define KNOWN_FLAGS (DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU)

/* By the flag that asks for each. */
static const struct {
	unsigned int flag;
	const struct source_ops *ops;
} sources[] = {
	{ 0, &device_source },
	{ DSTRACE_TRACE_PERF_EVENT, &perf_source },
	{ DSTRACE_TRACE_EMULATED, &emu_source },
};

int source_open_for(struct source *source, struct dstrace_recorder_options *options,
		    struct dstrace_error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (sources[i].flag == (options->flags & ~KNOWN_FLAGS))
			return source_open(source, sources[i].ops, options, error);
	}
	return dstrace_fail(error, -E2BIG,
			    "this libdstrace lacks a flag that was set: upgrade it, or ask for "
			    "only one of EMULATED and PERF_EVENT");
}

int source_check_backend(const struct source *source, const struct backend *backend,
			 struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	int result = source->ops->describe(source, backend, info, error);

	if (!result && info->state == DSTRACE_STATE_ABSENT)
		return dstrace_fail(error, -EOPNOTSUPP, "this machine has no %s: %s",
				    backend->info.label, info->reason);
	if (!result && info->state == DSTRACE_STATE_FAILED)
		return dstrace_fail(error, -EOPNOTSUPP,
				    "%s is disabled: %s. 'dstrace selftest' tests it again",
				    backend->info.label, info->reason);
	return result;
}
