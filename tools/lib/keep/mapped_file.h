/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Opening the file of a mapping, where the module has not handed it over. Its path is the one that
 * the task sees, and the task may have gone since, or the file been replaced.
 */
#ifndef DSTRACE_KEEP_MAPPED_FILE_H
#define DSTRACE_KEEP_MAPPED_FILE_H

#include <dstrace/writer.h>

#include "store/part.h"

#define DELETED " (deleted)"

/* Tasks that had another root than ours. Their short-lived children's files are found there. */
struct neighbours {
	pid_t tids[8];
	size_t next;
};

/*
 * Gives -ENOENT if the file is gone, and -ESTALE if it may have been written since @mapped_at, in
 * ns of CLOCK_REALTIME.
 */
int mapped_file_open(struct part *file, struct stat *status, pid_t tid,
		     const struct dstrace_writer_mapping *mapping, int64_t mapped_at,
		     struct neighbours *neighbours);

/* An O_PATH descriptor of the task's root, or OUR_ROOT if it has gone. */
int task_root_open(pid_t tid);

#endif
