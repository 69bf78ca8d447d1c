/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_PERF_WRITE_VDSO32_H
#define DSTRACE_PERF_WRITE_VDSO32_H

#include <stdbool.h>
#include <stddef.h>

/* For a 64-bit process: this kernel's 32-bit vDSO, if its mapping has @size bytes. */
bool vdso32_fetch(void *to, size_t size);

#endif
