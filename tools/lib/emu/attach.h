/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Bringing a running process under the translator, and out again. Only this needs ptrace. */
#ifndef DSTRACE_EMU_ATTACH_H
#define DSTRACE_EMU_ATTACH_H

#include "base/procfs.h"
#include "emu/attach_freeze.h"
#include "emu/pool.h"

/* It starts as all zeros, but for the first three. */
struct attachments {
	struct pool *pool;
	int pool_fd;
	uint64_t base; /* of the image that execs get */

	uint64_t door; /* the offset of emu_door in an image */
	id_list pids;
};

/* All threads of the process of @tid. -EEXIST the second time, and FREEZE_DENIED without ptrace. */
int attach_process(struct attachments *attachments, pid_t tid, char why[DSTRACE_TEXT_SIZE]);

/* Closes the pool, and returns when those processes and their children are native. */
void detach_all(struct attachments *attachments);

#endif
