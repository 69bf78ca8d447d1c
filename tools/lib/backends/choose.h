/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Choosing the backend for a recorder or for feedback, and setting it up. */
#ifndef DSTRACE_BACKENDS_CHOOSE_H
#define DSTRACE_BACKENDS_CHOOSE_H

#include "source/source.h"

/* The backend that @options name or imply, or else the best that @source has. */
int backend_choose(const struct source *source, const struct dstrace_recorder_options *options,
		   const struct backend **chosen, struct dstrace_ioc_info *info,
		   struct dstrace_error *error);

/* Refuses the settings of other backends, and puts those of this one in @request. */
int backend_configure(const struct backend *backend, const struct dstrace_recorder_options *options,
		      const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		      struct dstrace_error *error);

#endif
