/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Unpacking the compressed records of 'perf record -z'. */
#ifndef DSTRACE_PERF_READ_UNPACK_RECORDS_H
#define DSTRACE_PERF_READ_UNPACK_RECORDS_H

#include "perf_file/records.h"

/*
 * @header is NULL in the format for pipes. After -EBADMSG @records hold what came before the
 * damage.
 */
int unpack_records(struct records *records, const struct file_header *header,
		   struct dstrace_error *error);

#endif
