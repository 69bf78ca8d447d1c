/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The emulated threads. Each is a thread of QEMU, and every call here is about
 * the calling one. Its spare register points to where its records go.
 */
#ifndef EMU_THREAD_H
#define EMU_THREAD_H

#include "emu/tracer.h"

/* For the first thread. @tracer may be NULL. */
void thread_begin(struct emu_tracer *tracer);
void thread_end(void);

/* NULL if it is not traced. */
struct emu_tracer *thread_tracer(void);

/* For generated code, when the head has reached the limit. */
void thread_make_room(void);

/* Records a return from the kernel, as the hardware does. */
void thread_resumes_at(uint64_t address);

void thread_log(enum dstrace_log_type type, struct dstrace_log_header *record, size_t size);

/* Logs a change that holds for the whole process from now on, even if this thread is untraced. */
void thread_log_change(enum dstrace_log_type type, struct dstrace_log_header *record, size_t size);

/* It has reached a stop: its trace ends here, and those of the others within a step. */
void thread_stop(void);

/* Around a system call that makes a thread or a process. */
void thread_before_clone(bool same_process);
void thread_after_clone(int64_t result);

#endif
