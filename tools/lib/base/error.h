/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reporting failures to the caller, and taking in its size-tagged structs. */
#ifndef DSTRACE_BASE_ERROR_H
#define DSTRACE_BASE_ERROR_H

#include <errno.h>

#include <dstrace/base.h>

void dstrace_describe(struct dstrace_error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Fills @error, which may be NULL, and yields @code, a negative errno:
 *
 *	return dstrace_fail(error, -errno, "cannot open %s: %s", path, strerror(errno));
 *
 * It is a macro so that compilers and analysers see which value comes back.
 */
#define dstrace_fail(error, code, ...)                          \
	({                                                      \
		int failure_ = (code);                          \
		if (failure_ >= 0)                              \
			failure_ = -EIO;                        \
		dstrace_describe(error, failure_, __VA_ARGS__); \
		failure_;                                       \
	})

#define dstrace_no_memory(error) dstrace_fail(error, -ENOMEM, "out of memory")

/*
 * Copies a caller's size-tagged struct into @ours, with zeros for the fields
 * that the caller does not know. Fields that we do not know must be zero.
 */
int dstrace_copy_struct(void *ours, size_t size, const void *theirs, struct dstrace_error *error);

#endif
