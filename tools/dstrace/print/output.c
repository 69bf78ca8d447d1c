// SPDX-License-Identifier: GPL-2.0
/* Writes the output buffer to its descriptor. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/cli.h"
#include "output.h"
#include "scribe.h"

#define PRINTF_ROOM (16 << 10)

static void pass_on(struct output *out)
{
	if (!out->failure)
		out->failure = out->scribe ? scribe_add(out->scribe, out->buffer, out->used)
					   : write_all(out->fd, out->buffer, out->used);
	out->used = 0;
}

void output_make_room(struct output *out)
{
	if (out->threaded && !out->scribe) {
		out->scribe = scribe_open(out->fd, OUTPUT_SIZE);
		out->threaded = out->scribe;
	}
	pass_on(out);
}

void output_flush(struct output *out)
{
	int failure;

	pass_on(out);
	failure = out->scribe ? scribe_close(out->scribe) : 0;
	out->scribe = NULL;
	out->failure = out->failure ?: failure;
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
