// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Telling a writer's caller whether its files got into the cache. */
#include <dstrace/files.h>

#include "base/error.h"
#include "perf_write/writer.h"

int dstrace_writer_keep_files(struct dstrace_writer *writer, struct dstrace_error *error)
{
	return writer->files.keeper ? keeper_thread_wait(writer->files.keeper, true, error)
				    : dstrace_no_memory(error);
}
