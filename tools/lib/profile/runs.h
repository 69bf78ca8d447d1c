/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Counting which stretches of one file a trace has executed, and which branches it has taken. */
#ifndef DSTRACE_PROFILE_RUNS_H
#define DSTRACE_PROFILE_RUNS_H

#include "profile/counts.h"

/* Counts the ranges and branches of the whole trace. */
int profile_read_runs(struct dstrace_profile *profile, struct dstrace_error *error);

#endif
