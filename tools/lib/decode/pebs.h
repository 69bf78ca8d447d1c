/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The hardware's PEBS records, in every format. */
#ifndef DSTRACE_DECODE_PEBS_H
#define DSTRACE_DECODE_PEBS_H

#include <dstrace/trace.h>

/* 0 for a format from the future. */
size_t pebs_record_size(const struct dstrace_pebs_setup *setup);

bool pebs_has_tsc(const struct dstrace_pebs_setup *setup);

/* The time of @sample is left as the TSC, or as 0 in a format that has none. */
void pebs_decode(const struct dstrace_pebs_setup *setup, const void *record,
		 struct dstrace_sample *sample);

#endif
