// SPDX-License-Identifier: GPL-2.0
/* Shortens demangled names of C++ and Rust. */
#include <ctype.h>
#include <stdio.h>

#include "names.h"

#define ELLIPSIS     "..."
#define FILE_COLUMNS 40

static bool ends_with(const char *start, const char *end, const char *word)
{
	size_t length = strlen(word);

	return (size_t)(end - start) >= length && !memcmp(end - length, word, length);
}

/* Returns what follows the bracket that closes the one before @text. */
static const char *skip_brackets(const char *text)
{
	for (int depth = 1; *text && depth; text++) {
		/* Rust's arrow closes nothing. */
		if (text[0] == '-' && text[1] == '>')
			text++;
		else
			depth += !!strchr("<([", *text) - !!strchr(">)]", *text);
	}
	return text;
}

/* Copies the symbol of an operator, which may be made of brackets. */
static const char *copy_operator(char **to, const char *text)
{
	/* A space stands between a symbol that ends in '<' and its template arguments. */
	size_t length = strspn(text, *text == '<' ? "<=>" : ">=!+-*/%&|^~,");

	if (*text == '(' || *text == '[')
		length = strnlen(text, 2);
	else if (*text == ' ')
		length = 1;
	*to = mempcpy(*to, text, length);
	return text + length;
}

static void shorten(char *start, const char *text)
{
	/* Rust's <Type as Trait>::method is shown as Type::method. */
	bool is_qualified = *text == '<';
	char *to = start;

	for (text += is_qualified; *text && *text != '@';) {
		if (is_qualified && (*text == '>' || !strncmp(text, " as ", strlen(" as ")))) {
			text = skip_brackets(text);
			is_qualified = false;
		} else if (strchr("<([", *text) && !(is_qualified && to == start)) {
			text = skip_brackets(text + 1);
			if (ends_with(start, to, "::"))
				to -= 2;
			else if (to == start && !strncmp(text, "::", 2))
				text += 2;
		} else if (!strncmp(text, " const", strlen(" const")) &&
			   !isalnum((unsigned char)text[6])) {
			text += strlen(" const");
		} else if (*text == ' ' && !is_qualified) {
			/* A name follows a return type. Anything else follows the name. */
			if (isalpha((unsigned char)text[1]) || text[1] == '_')
				to = start;
			text++;
		} else {
			*to++ = *text++;
			if (ends_with(start, to, "operator"))
				text = copy_operator(&to, text);
		}
	}
	if (ends_with(start, to, "}::operator()"))
		to -= strlen("::operator()");
	*to = '\0';
}

char *put_brief_name(char *to, const char *function, size_t most)
{
	char whole[LABEL_NAME_MAX + 1], brief[sizeof(whole)];
	const char *shown;
	size_t length;

	*(char *)mempcpy(whole, function, strnlen(function, LABEL_NAME_MAX)) = '\0';
	shorten(brief, whole);
	shown = *brief ? brief : whole;
	length = strlen(shown);
	if (length > most) {
		to = put_literal(to, ELLIPSIS);
		shown += length - most + strlen(ELLIPSIS);
		while ((*shown & 0xc0) == 0x80)
			shown++;
	}
	to = escape_for_terminal(to, shown);
	*to = '\0';
	return to;
}

char *put_clipped(char *to, const char *text, size_t most)
{
	size_t length = strnlen(text, most + 1);
	char cut[NAME_ROOM];

	if (length > most) {
		length = most - strlen(ELLIPSIS);
		while (length && (text[length] & 0xc0) == 0x80)
			length--;
	}
	*(char *)mempcpy(cut, text, length) = '\0';
	return stpcpy(escape_for_terminal(to, cut), text[length] ? ELLIPSIS : "");
}

char *put_brief_location(char *to, const struct dstrace_location *location, uint64_t address,
			 size_t most)
{
	if (location->function)
		return put_brief_name(to, location->function, most);
	to = put_clipped(to, basename(location->object ?: "??"), most);
	to = location->has_offset ? put_hex(put_literal(to, "+"), location->offset)
				  : put_hex(put_literal(to, " "), address);
	*to = '\0';
	return to;
}

void put_file_and_line(char *to, const char *file, unsigned int line)
{
	sprintf(put_clipped(to, basename(file), FILE_COLUMNS), ":%u", line);
}
