/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one writer of JSON. It places commas, brackets, quotes and white space, and escapes strings.
 *
 * Each value is given with its @key inside an object, and with NULL inside an array. A key is a
 * short word of dstrace's own, and is not escaped.
 *
 * "dstrace show" writes millions of objects, so the functions are inline and there are two
 * shortcuts: json_fragment() for members that repeat, and json_reserve() for a run of values.
 */
#ifndef JSON_H
#define JSON_H

#include "labels.h"
#include "output.h"

enum json_style {
	JSON_COMPACT,
	JSON_SPACED, /* a space after each colon and comma, and indented lines */
};

enum json_container {
	JSON_OBJECT = 0,
	JSON_ARRAY = 1 << 0,
	JSON_LINES = 1 << 1, /* with either: a line for each value, and for the closing bracket */
};

#define JSON_CONTAINER_BITS 2

struct json {
	struct output *out; /* or NULL, to write at @to, where the caller has made room */
	char *to;
	enum json_style style;
	uint32_t open;	    /* the open containers, 16 at most; the innermost in the lowest bits */
	unsigned int depth; /* how many they are */
	bool empty;	    /* the innermost has no value yet */
};

/* Opens the outermost object of a document, and writes its first member, "version". */
void json_begin_document(struct json *json, struct output *out, enum json_style style);
void json_end_document(struct json *json);

void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#define JSON_INLINE static inline __attribute__((always_inline))

/* The next four functions are the writer's own. */

/* Enough for a comma, an indented new line and the punctuation of a key. */
#define JSON_PUNCTUATION_ROOM 64

JSON_INLINE char *json_room(struct json *json, size_t size)
{
	return json->out ? output_reserve(json->out, size) : json->to;
}

JSON_INLINE void json_advance(struct json *json, char *end)
{
	if (json->out)
		output_commit(json->out, end);
	else
		json->to = end;
}

JSON_INLINE char *json_put_newline(const struct json *json, char *to)
{
	size_t indent = json->style == JSON_SPACED ? 2 * json->depth : 0;

	*to++ = '\n';
	return (char *)memset(to, ' ', indent) + indent;
}

/* Writes all that comes before a value of up to @size bytes, and returns where the value goes. */
JSON_INLINE char *json_begin_value(struct json *json, const char *key, size_t size)
{
	size_t key_length = key ? strlen(key) : 0;
	char *to = json_room(json, JSON_PUNCTUATION_ROOM + key_length + size);

	if (!json->empty)
		*to++ = ',';
	if (json->open & JSON_LINES)
		to = json_put_newline(json, to);
	else if (json->style == JSON_SPACED && !json->empty)
		*to++ = ' ';
	json->empty = false;
	if (!key)
		return to;
	*to++ = '"';
	to = put_literal(mempcpy(to, key, key_length), "\":");
	if (json->style == JSON_SPACED)
		*to++ = ' ';
	return to;
}

/* @container is JSON_OBJECT or JSON_ARRAY, perhaps with JSON_LINES. */
JSON_INLINE void json_open(struct json *json, const char *key, unsigned int container)
{
	char *to = json_begin_value(json, key, 1);

	*to++ = container & JSON_ARRAY ? '[' : '{';
	json_advance(json, to);
	json->open = json->open << JSON_CONTAINER_BITS | container;
	json->depth++;
	json->empty = true;
}

JSON_INLINE void json_close(struct json *json)
{
	char *to = json_room(json, JSON_PUNCTUATION_ROOM);

	json->depth--;
	if (json->open & JSON_LINES)
		to = json_put_newline(json, to);
	*to++ = json->open & JSON_ARRAY ? ']' : '}';
	json_advance(json, to);
	json->open >>= JSON_CONTAINER_BITS;
	json->empty = false;
}

/*
 * @text may hold any byte, and is cut at LABEL_NAME_MAX bytes. NULL writes nothing, not even @key.
 */
JSON_INLINE void json_string(struct json *json, const char *key, const char *text)
{
	char *to;

	if (!text)
		return;
	to = json_begin_value(json, key, ESCAPED_SIZE(LABEL_NAME_MAX));
	json_advance(json, put_name(to, text, escape_for_json));
}

/* A string such as "0x401000", because many readers lose the low bits of a 64-bit number. */
JSON_INLINE void json_hex(struct json *json, const char *key, uint64_t value)
{
	char *to = json_begin_value(json, key, HEX_ROOM + 2);

	*to++ = '"';
	to = put_hex(to, value);
	*to++ = '"';
	json_advance(json, to);
}

/*
 * A writer of members into the memory at @to, for json_splice() to copy into any number of
 * objects of a compact document. Afterwards the writer's own @to is their end.
 */
JSON_INLINE struct json json_fragment(char *to)
{
	return (struct json){ .to = to, .style = JSON_COMPACT };
}

JSON_INLINE void json_splice(struct json *json, const char *fragment, size_t length)
{
	/* A fragment has a comma before each member. The first of an object needs none. */
	size_t skip = json->empty && length;

	json_advance(json, mempcpy(json_room(json, length), fragment + skip, length - skip));
	json->empty = json->empty && !length;
}

/*
 * A copy of the compact writer @json for the next @size bytes at most. It never checks for room,
 * and the compiler can keep it in registers. It must close all that it opens. Do not use
 * @json until json_commit().
 */
JSON_INLINE struct json json_reserve(struct json *json, size_t size)
{
	struct json copy = *json;

	copy.to = output_reserve(json->out, size);
	copy.out = NULL;
	copy.style = JSON_COMPACT;
	return copy;
}

JSON_INLINE void json_commit(struct json *json, const struct json *copy)
{
	json->empty = copy->empty;
	output_commit(json->out, copy->to);
}

#endif
