/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Tracing with PT through the kernel's own perf driver, with no module. */
#ifndef DSTRACE_BACKEND_PT_PT_DRIVER_H
#define DSTRACE_BACKEND_PT_PT_DRIVER_H

#include "follower/driver.h"

extern const struct perf_driver pt_driver;

#endif
