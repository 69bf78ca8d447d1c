// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/cli.h"
#include "must.h"

void *must(void *memory)
{
	if (!memory) {
		cli_message("out of memory");
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *must_grow(void *array, size_t *room, size_t index, size_t size)
{
	return must(array_grow(array, room, index, size));
}

char *must_print(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return must(length < 0 ? NULL : text);
}
