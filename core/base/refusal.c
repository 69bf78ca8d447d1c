// SPDX-License-Identifier: GPL-2.0
/* Returning an error together with a sentence that explains it to the user. */
#include <linux/dstrace.h>
#include <linux/kernel.h>

int dstrace_refuse(struct dstrace_refusal *why, int err, const char *fmt, ...)
{
	va_list args;

	if (why) {
		va_start(args, fmt);
		vsnprintf(why->text, sizeof(why->text), fmt, args);
		va_end(args);
	}
	return err;
}
