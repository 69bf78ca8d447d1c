/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Tracing with BTS through the kernel's own perf driver, with no module. */
#ifndef DSTRACE_BACKEND_BTS_BTS_DRIVER_H
#define DSTRACE_BACKEND_BTS_BTS_DRIVER_H

#include "follower/driver.h"

extern const struct perf_driver bts_driver;

#endif
