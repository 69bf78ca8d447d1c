/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that can change code, or whether memory is executable. */
#ifndef DSTRACE_EMU_CALLS_MEMORY_H
#define DSTRACE_EMU_CALLS_MEMORY_H

#include "calls/call.h"

call_handler call_mmap, call_old_mmap, call_munmap, call_mprotect, call_mremap, call_madvise;
call_handler call_shmat, call_shmdt, call_ipc, call_remap_file_pages;

/* Any code may have been patched, as through /proc/self/mem. */
void regions_distrust_all(struct thread *thread);

#endif
