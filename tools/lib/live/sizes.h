/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What to ask a source for: flags, and rings that fit the locked-memory limit. */
#ifndef DSTRACE_LIVE_SIZES_H
#define DSTRACE_LIVE_SIZES_H

#include "live/recorder_state.h"

struct ring_needs recorder_ring_needs(const struct dstrace_recorder *recorder);

int recorder_check_sizes(const struct dstrace_recorder *recorder, struct dstrace_error *error);

/* The request for each of @targets tasks or CPUs. The caller fills in which one. */
struct dstrace_ioc_attach recorder_request(const struct dstrace_recorder *recorder, size_t targets);

/* The bytes of data that are sure to hold the last branches that were asked for. */
size_t recorder_least_kept(const struct dstrace_recorder *recorder);

#endif
