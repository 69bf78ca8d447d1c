/* SPDX-License-Identifier: GPL-2.0 */
/* A thread gets a name through prctl(), or when any thread of its process writes to its comm. */
#ifndef DSTRACE_EMU_CALLS_NAMES_H
#define DSTRACE_EMU_CALLS_NAMES_H

#include "calls/proc_path.h"

/* Each logs the new name. */
void name_set(struct thread *thread);
void name_written(struct thread *thread, const struct task_file *comm);

#endif
