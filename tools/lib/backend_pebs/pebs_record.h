/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What PEBS needs to be told, and what its recording does. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_RECORD_H
#define DSTRACE_BACKEND_PEBS_PEBS_RECORD_H

#include <linux/dstrace.h>

#include <dstrace/recorder.h>

const char *sampling_event_name(enum dstrace_event event);

static inline bool sampling_is_asked(const struct dstrace_recorder_options *options)
{
	return options->event || options->sample_period || options->min_latency;
}

int sampling_configure(const struct dstrace_recorder_options *options,
		       const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		       struct dstrace_error *error);

void sampling_describe(const struct dstrace_ioc_info *info,
		       const struct dstrace_ioc_attach *request, struct dstrace_pebs_setup *setup);

#endif
