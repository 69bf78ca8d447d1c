/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_BACKEND_PT_PT_RECORD_H
#define DSTRACE_BACKEND_PT_PT_RECORD_H

#include "source/source.h"

/* DSTRACE_UNIT_NONE for a kind that is no hardware's. */
enum dstrace_unit unit_of_kind(enum dstrace_trace_kind kind);

/* Settles @options->kind, if it is 0, and fails unless @source offers that. */
int unit_choose(const struct source *source, struct dstrace_recorder_options *options,
		struct dstrace_ioc_info *info, struct dstrace_error *error);

/* Fills in the unit's own fields of @request. */
int unit_configure(const struct dstrace_recorder_options *options,
		   const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		   struct dstrace_error *error);

void unit_describe(const struct dstrace_recorder_options *asked,
		   const struct dstrace_ioc_info *info, const struct dstrace_ioc_attach *request,
		   struct dstrace_writer_options *options);

#endif
