/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the instructions that can end a thread without a branch. */
#ifndef DSTRACE_PROFILE_FAULTS_H
#define DSTRACE_PROFILE_FAULTS_H

#include "profile/counts.h"

/* The offset of the first instruction from @start that may fault, or @end if none before it may. */
uint64_t profile_first_fault(struct dstrace_profile *profile, uint64_t start, uint64_t end);

#endif
