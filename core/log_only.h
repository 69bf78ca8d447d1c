/* SPDX-License-Identifier: GPL-2.0 */
/* The backend that only logs. */
#ifndef DSTRACE_LOG_ONLY_H
#define DSTRACE_LOG_ONLY_H

#include "core/base/backend.h"

extern struct dstrace_backend dstrace_log_only_backend;

#endif /* DSTRACE_LOG_ONLY_H */
