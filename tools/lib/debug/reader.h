/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reading the few parts of DWARF that libdw passes over. */
#ifndef DSTRACE_DEBUG_READER_H
#define DSTRACE_DEBUG_READER_H

#include <stdint.h>
#include <string.h>

/* After a read past the end, @at is NULL and every number is 0. */
struct reader {
	const uint8_t *at;
	const uint8_t *end;
};

static inline size_t reader_left(const struct reader *reader)
{
	return reader->at ? reader->end - reader->at : 0;
}

static inline const uint8_t *take(struct reader *reader, uint64_t size)
{
	const uint8_t *start = reader->at;

	reader->at = start && size <= reader_left(reader) ? start + size : NULL;
	return reader->at ? start : NULL;
}

static inline uint64_t take_number(struct reader *reader, size_t size)
{
	const uint8_t *bytes = take(reader, size);
	uint64_t number = 0;

	if (bytes)
		memcpy(&number, bytes, size);
	return number;
}

static inline uint64_t take_leb128(struct reader *reader)
{
	uint64_t number = 0, byte = 0x80;

	for (unsigned int shift = 0; (byte & 0x80) && shift < 64; shift += 7) {
		byte = take_number(reader, 1);
		number |= (byte & 0x7f) << shift;
	}
	return number;
}

static inline const char *take_string(struct reader *reader)
{
	const char *text = (const char *)reader->at;

	return text && take(reader, strnlen(text, reader_left(reader)) + 1) ? text : NULL;
}

/* What is left of @reader after @offset more bytes. */
static inline struct reader reader_from(struct reader reader, uint64_t offset)
{
	take(&reader, offset);
	return reader;
}

static inline struct reader reader_slice(struct reader reader, uint64_t offset, uint64_t size)
{
	const uint8_t *start;

	take(&reader, offset);
	start = take(&reader, size);
	return (struct reader){ start, reader.at };
}

#endif
