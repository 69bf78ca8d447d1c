/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* PEBS records, as the samples that perf would have made of them. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_WRITE_H
#define DSTRACE_BACKEND_PEBS_PEBS_WRITE_H

#include "perf_write/metadata.h"

/* Puts a record of SAMPLE_RECORD_SIZE for each of @count, which were all made after @since. */
void save_samples(struct sink *sink, const struct metadata *metadata,
		  const struct dstrace_origin *at, uint64_t since, const char *records,
		  size_t count);

#endif
