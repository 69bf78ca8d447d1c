// SPDX-License-Identifier: GPL-2.0
/* The parts of the JSON writer that are not inline: whole documents, numbers and constants. */
#include <stdlib.h>

#include "json.h"

/* It changes when a member goes or changes its meaning, and not when one is added. */
#define DOCUMENT_VERSION 1

void json_begin_document(struct json *json, struct output *out, enum json_style style)
{
	*json = (struct json){ .out = out, .style = style, .empty = true };
	json_open(json, NULL, style == JSON_SPACED ? JSON_OBJECT | JSON_LINES : JSON_OBJECT);
	json_uint(json, "version", DOCUMENT_VERSION);
}

void json_end_document(struct json *json)
{
	json_close(json);
	json_advance(json, put_literal(json_room(json, 1), "\n"));
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	char *to = json_begin_value(json, key, DECIMAL_ROOM);

	json_advance(json, put_decimal(to, value, 1));
}

void json_int(struct json *json, const char *key, int value)
{
	char *to = json_begin_value(json, key, DECIMAL_ROOM);

	if (value < 0)
		*to++ = '-';
	json_advance(json, put_decimal(to, llabs(value), 1));
}

static void write_constant(struct json *json, const char *key, const char *word)
{
	size_t length = strlen(word);

	json_advance(json, mempcpy(json_begin_value(json, key, length), word, length));
}

void json_bool(struct json *json, const char *key, bool value)
{
	write_constant(json, key, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
	write_constant(json, key, "null");
}
