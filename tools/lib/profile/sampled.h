/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A profile from the branch stacks of samples. */
#ifndef DSTRACE_PROFILE_SAMPLED_H
#define DSTRACE_PROFILE_SAMPLED_H

#include "profile/counts.h"

/* Fails, with the cause, unless the samples of @trace tell which code ran. */
int profile_check_samples(const struct dstrace_trace *trace, struct dstrace_error *error);

/* Counts the ranges, addresses and branches. It needs no code. */
int profile_read_samples(struct dstrace_profile *profile, struct dstrace_error *error);

#endif
