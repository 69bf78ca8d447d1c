// SPDX-License-Identifier: GPL-2.0
/* Writes the output buffer to its descriptor. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"
#include "output.h"

#define PRINTF_ROOM (16 << 10)

void output_flush(struct output *out)
{
	for (size_t done = 0; done < out->used && !out->failure;) {
		ssize_t written = write(out->fd, out->buffer + done, out->used - done);

		/* A traced program may have left the shared descriptor non-blocking. */
		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			out->failure = errno;
	}
	out->used = 0;
}

bool output_finish(struct output *out)
{
	output_flush(out);
	if (!out->failure || out->failure == EPIPE)
		return true;
	cli_output_failed(out->failure);
	return false;
}

void output_printf(struct output *out, const char *format, ...)
{
	char *to = output_reserve(out, PRINTF_ROOM);
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(to, PRINTF_ROOM, format, arguments);
	va_end(arguments);
	if (length > 0)
		output_commit(out, to + (length < PRINTF_ROOM ? length : PRINTF_ROOM - 1));
}
