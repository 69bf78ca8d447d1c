/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The recorder: it owns a source, and empties the rings of its tracers into a writer. */
#ifndef DSTRACE_LIVE_RECORDER_H
#define DSTRACE_LIVE_RECORDER_H

#include "live/recorder_state.h"

/*
 * These are the two halves of dstrace_recorder_open(), which chooses the backend in between.
 * The first copies the options and opens the source. Even if it fails, it may leave a recorder to
 * close. The second needs the recorder's @backend, @info and @settings.
 */
int recorder_create(const struct dstrace_recorder_options *options,
		    struct dstrace_recorder **created, struct dstrace_error *error);
int recorder_prepare(struct dstrace_recorder *recorder, struct dstrace_error *error);

#endif
