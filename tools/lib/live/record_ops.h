/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the recorder needs from a backend: its settings, and the sizes of its rings. */
#ifndef DSTRACE_LIVE_RECORD_OPS_H
#define DSTRACE_LIVE_RECORD_OPS_H

#include <dstrace/device.h>

#include "source/source.h"

/* All are in bytes of a data ring. 0 asks for nothing special. */
struct ring_needs {
	uint64_t per_item; /* the most that one branch or sample takes */
	uint64_t lead_in;  /* at the start of a ring that has wrapped, and perhaps unreadable */
	uint64_t least_streaming; /* for a ring that is read as it fills */
	uint64_t least_kept;	  /* of an ended task, when a flight recorder is short of memory */
	uint64_t usual_flight;	  /* for a flight recorder, in place of room for its history */
};

struct record_ops {
	/* Fails if @options have a setting that only this backend takes. */
	int (*refuse_settings)(const struct dstrace_recorder_options *options,
			       struct dstrace_error *error);
	/* Whether to use it when none is named. Later kinds are asked first. */
	bool (*is_default)(const struct source *source, const struct backend *backend,
			   const struct dstrace_recorder_options *options);
	/* Checks its settings in @options, and puts them in @request. */
	int (*configure)(const struct dstrace_recorder_options *options,
			 const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
			 struct dstrace_error *error);
	struct ring_needs (*ring_needs)(const struct dstrace_ioc_info *info,
					const struct dstrace_ioc_attach *request);
	/* Tells the writer how the hardware was set up. */
	void (*describe_setup)(const struct dstrace_recorder_options *options,
			       const struct dstrace_ioc_info *info,
			       const struct dstrace_ioc_attach *request,
			       struct dstrace_writer_options *writing);
	/* For dstrace_get_backend(), on a machine that has the hardware. */
	void (*list_abilities)(const struct dstrace_ioc_info *info,
			       struct dstrace_backend_info *list);
};

#endif
