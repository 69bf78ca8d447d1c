// SPDX-License-Identifier: GPL-2.0
/* The cache of labels, and the printing of names from traced programs. */
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "labels.h"

char *put_name(char *to, const char *text, char *(*escape)(char *to, const char *text))
{
	char cut[LABEL_NAME_MAX + 1];

	*(char *)mempcpy(cut, text, strnlen(text, LABEL_NAME_MAX)) = '\0';
	return escape(to, cut);
}

void print_name(struct output *out, const char *name, char *(*escape)(char *to, const char *text))
{
	output_commit(out, put_name(output_reserve(out, LABEL_MAX), name, escape));
}

char *put_function(char *to, const struct dstrace_location *location)
{
	if (location->function)
		return put_name(to, location->function, escape_for_terminal);
	to = put_name(to, location->object ? basename(location->object) : "??",
		      escape_for_terminal);
	return location->has_offset ? put_hex(put_literal(to, "+"), location->offset) : to;
}

char *put_offset_base(char *to, const struct dstrace_location *location)
{
	return location->part ? put_name(to, location->part, escape_for_terminal)
			      : put_function(to, location);
}

size_t count_columns(const char *text, const char *end)
{
	size_t columns = 0;

	for (; text < end; text++) {
		const char *last = *text == '\033' ? memchr(text, 'm', end - text) : NULL;

		if (last)
			text = last;
		else
			columns += (*text & 0xc0) != 0x80;
	}
	return columns;
}

const struct label *labels_add(struct labels *labels, const struct dstrace_location *location)
{
	char text[LABEL_MAX];
	size_t length = labels->write(text, location) - text;
	struct label **by_index = array_grow(labels->by_index, &labels->room, location->index,
					     sizeof(struct label *));
	struct label *label;

	if (!by_index)
		return NULL;
	labels->by_index = by_index;
	label = malloc(sizeof(*label) + length);
	if (!label)
		return NULL;
	label->location = location;
	label->length = length;
	label->columns = count_columns(text, text + length);
	memcpy(label->text, text, length);
	labels->by_index[location->index] = label;
	return label;
}

void labels_free(struct labels *labels)
{
	for (size_t i = 0; i < labels->room; i++)
		free(labels->by_index[i]);
	free(labels->by_index);
}
