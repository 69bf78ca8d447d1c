/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Completing a moment from a thread's memory. capture.c is also compiled into the translator, which
 * has no C library; see emu/pool.h.
 */
#ifndef DSTRACE_CAPTURE_CAPTURE_H
#define DSTRACE_CAPTURE_CAPTURE_H

#include <linux/dstrace.h>

#include <dstrace/moments.h>

struct capture {
	bool (*read)(void *context, uint64_t address, void *to, size_t size);
	/* Takes a DSTRACE_LOG_STACK, whose header has only its type and size. */
	void (*log)(void *context, struct dstrace_log_header *record);
	void *context;
};

static inline uint32_t registers_of_mode(bool is_32_bit)
{
	return (1U << (is_32_bit ? DSTRACE_REG_R8 : DSTRACE_REG_COUNT)) - 1;
}

/* Logs the stack, and fills in what memory tells of @moment's signal or system call. */
void capture_moment(const struct capture *capture, struct dstrace_log_moment *moment);

#endif
