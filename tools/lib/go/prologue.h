/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A Go function begins by checking its stack. If that is too small, or the goroutine is to give
 * way, it calls the runtime and then jumps to its own start. So one call may pass there twice.
 */
#ifndef DSTRACE_GO_PROLOGUE_H
#define DSTRACE_GO_PROLOGUE_H

#include <stddef.h>
#include <stdint.h>

/* Of the check that @code begins with, or 0 if it begins with none. */
size_t go_stack_check_size(const uint8_t *code, size_t size);

#endif
