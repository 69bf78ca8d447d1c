/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The folders that perf record writes. "data" is a perf.data file. With --threads, the records of
 * each buffer are in a file of their own, "data.N". With --kcore there is a "kcore_dir".
 */
#ifndef DSTRACE_PERF_READ_FOLDER_H
#define DSTRACE_PERF_READ_FOLDER_H

#include "perf_file/records.h"

/*
 * If @records is a folder, its file "data" takes its place. Sets @folder then, and also if @records
 * is such a file already.
 */
int folder_enter(struct records *records, int *folder, struct dstrace_error *error);

/* How many data.N there should be; at least 1. The records of @head begin at @start. */
unsigned int folder_count_data_files(int folder, struct records *head, uint64_t start);

#endif
