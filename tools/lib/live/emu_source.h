/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Emulators as a source of tracers. docs/emulation.md describes the whole. */
#ifndef DSTRACE_LIVE_EMU_SOURCE_H
#define DSTRACE_LIVE_EMU_SOURCE_H

#include <dstrace/recorder.h>

#include "live/source.h"

/* Refuses what cannot be emulated, and answers in the place of DSTRACE_IOC_INFO. */
int emu_check(const struct dstrace_recorder_options *options, struct dstrace_ioc_info *info,
	      struct dstrace_error *error);

/* Every tracer will be as @request asks. */
int emu_source_open(struct source *source, const struct dstrace_ioc_attach *request,
		    struct dstrace_error *error);

#endif
