/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Tracing with PEBS through the kernel's own perf driver, with no module. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_DRIVER_H
#define DSTRACE_BACKEND_PEBS_PEBS_DRIVER_H

#include "follower/driver.h"

extern const struct perf_driver pebs_driver;

#endif
