/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Telling whom a blocked thread waits for. */
#ifndef DSTRACE_CAPTURE_MUTEX_H
#define DSTRACE_CAPTURE_MUTEX_H

#include "capture/capture.h"

/* The id, in the thread's own namespace, of the owner of the mutex that it waits for; or 0. */
pid_t mutex_owner(const struct dstrace_log_moment *moment);

#endif
