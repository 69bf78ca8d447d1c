/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Completing a moment from a thread's memory. capture.c is also compiled into the translator, which
 * has no C library; see emu/pool.h.
 */
#ifndef DSTRACE_CAPTURE_CAPTURE_H
#define DSTRACE_CAPTURE_CAPTURE_H

#include <linux/dstrace.h>
#include <signal.h>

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

static inline bool is_in_futex(const struct dstrace_log_moment *moment)
{
	const uint64_t futex_64 = 202, futex_32 = 240, futex_time64 = 422, call = moment->call - 1;

	if (moment->flags & DSTRACE_MOMENT_F_32_BIT)
		return call == futex_32 || call == futex_time64;
	return call == futex_64;
}

/* These get a look; see DSTRACE_MAX_HANDLED_LOOKS. */
static inline bool asks_to_end(int signal, bool is_handled)
{
	return signal == SIGINT || signal == SIGTERM || (signal == SIGHUP && !is_handled);
}

/* Logs the stack, and fills in what memory tells of @moment's signal or system call. */
void capture_moment(const struct capture *capture, struct dstrace_log_moment *moment);

#endif
