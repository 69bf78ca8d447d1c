/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The hardware's PEBS records, in every format. */
#ifndef DSTRACE_DECODE_PEBS_H
#define DSTRACE_DECODE_PEBS_H

#include <dstrace/trace.h>

/* No CPU's format: each record is a struct dstrace_sample, with its time in ns. */
#define PEBS_FORMAT_DECODED 0xff

/* 0 for a format from the future. */
size_t pebs_record_size(const struct dstrace_pebs_setup *setup);

bool pebs_has_time(const struct dstrace_pebs_setup *setup);

/* The time of @sample is left as the record has it, or as 0 in a format that has none. */
void pebs_decode(const struct dstrace_pebs_setup *setup, const void *record,
		 struct dstrace_sample *sample);

#endif
