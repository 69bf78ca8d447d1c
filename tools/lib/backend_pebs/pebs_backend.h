/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The backend for Precise Event-Based Sampling (PEBS), which stores the registers at every Nth
 * event.
 */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_BACKEND_H
#define DSTRACE_BACKEND_PEBS_PEBS_BACKEND_H

#include "base/backend.h"

extern const struct backend pebs_backend;

#endif
