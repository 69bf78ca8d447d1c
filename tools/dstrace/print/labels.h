/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Labels. A label is the text that an output prints for a location. It is made once and then
 * copied, since a trace visits few locations very often.
 */
#ifndef LABELS_H
#define LABELS_H

#include <dstrace/symbols.h>

#include "common/escape.h"
#include "output.h"

/* Longer names are cut, so that a line always fits in the output buffer. */
#define LABEL_NAME_MAX 4096
#define LABEL_MAX      (4 * ESCAPED_SIZE(LABEL_NAME_MAX) + 256)

struct label {
	const struct dstrace_location *location;
	size_t length;
	size_t columns;
	char text[];
};

struct labels {
	struct dstrace_symbols *symbols;
	/* Writes at most LABEL_MAX bytes, and returns their end. */
	char *(*write)(char *to, const struct dstrace_location *location);
	struct label **by_index;
	size_t room;
};

/* @text, cut to LABEL_NAME_MAX bytes and escaped. Returns the end. */
char *put_name(char *to, const char *text, char *(*escape)(char *to, const char *text));
void print_name(struct output *out, const char *name, char *(*escape)(char *to, const char *text));

/* For a person: the function, or else the object and the offset. Returns the end. */
char *put_function(char *to, const struct dstrace_location *location);

/* What function_offset counts from: a part of a split function, or else the function. */
static inline const char *offset_base(const struct dstrace_location *location)
{
	return location->part ?: location->function;
}

/* As put_function(), for where function_offset follows. */
char *put_offset_base(char *to, const struct dstrace_location *location);

/* The characters in UTF-8 text, without the sequences that set colours. */
size_t count_columns(const char *text, const char *end);

const struct label *labels_add(struct labels *labels, const struct dstrace_location *location);

/* These return NULL if there is no memory. */
static inline const struct label *labels_of(struct labels *labels,
					    const struct dstrace_location *location)
{
	if (location->index < labels->room && labels->by_index[location->index])
		return labels->by_index[location->index];
	return labels_add(labels, location);
}

static inline const struct label *labels_find(struct labels *labels,
					      const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(labels->symbols, space, address);

	return location ? labels_of(labels, location) : NULL;
}

void labels_free(struct labels *labels);

#endif
