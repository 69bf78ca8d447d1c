/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Making one plain file of the records that 'perf record' has compressed (-z) or spread
 * (--threads). */
#ifndef DSTRACE_PERF_READ_UNPACK_RECORDS_H
#define DSTRACE_PERF_READ_UNPACK_RECORDS_H

#include "perf_file/records.h"

/* The files data.0 and so on. */
struct data_files {
	int folder;
	unsigned int count; /* may be 0 */
};

/*
 * @header is NULL in the format for pipes. After -EBADMSG @records hold what came before the
 * damage.
 */
int unpack_records(struct records *records, const struct file_header *header,
		   const struct data_files *files, struct dstrace_error *error);

#endif
