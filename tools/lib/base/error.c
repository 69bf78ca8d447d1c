// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

void dstrace_describe(struct dstrace_error *error, int code, const char *format, ...)
{
	va_list arguments;

	if (!error || error->size < sizeof(*error))
		return;
	error->code = code;
	va_start(arguments, format);
	(void)vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}

int dstrace_copy_struct(void *ours, size_t size, const void *theirs, struct dstrace_error *error)
{
	size_t their_size = theirs ? *(const size_t *)theirs : 0;

	if (their_size < sizeof(size_t))
		return dstrace_fail(
			error, -EINVAL,
			"a struct passed to libdstrace has no size: set it to its sizeof");
	for (size_t i = size; i < their_size; i++) {
		if (((const char *)theirs)[i])
			return dstrace_fail(
				error, -E2BIG,
				"this libdstrace lacks an option that was set: upgrade it");
	}
	memset(ours, 0, size);
	memcpy(ours, theirs, their_size < size ? their_size : size);
	return 0;
}
