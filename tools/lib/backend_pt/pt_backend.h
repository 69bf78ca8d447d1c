/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The backend for Processor Trace (PT), whose packets give branches only together with the code. */
#ifndef DSTRACE_BACKEND_PT_PT_BACKEND_H
#define DSTRACE_BACKEND_PT_PT_BACKEND_H

#include "base/backend.h"

extern const struct backend pt_backend;

#endif
