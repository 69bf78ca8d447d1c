/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Telling what lies at the address of a fault. */
#ifndef DSTRACE_CAPTURE_FAULT_H
#define DSTRACE_CAPTURE_FAULT_H

#include "capture/capture.h"

/* Sets the address and the memory of @moment. @stack is the first part of its stack, or NULL. */
void fault_explain(struct dstrace_moment *moment, const struct dstrace_log_moment *logged,
		   const struct dstrace_stack_part *stack);

#endif
