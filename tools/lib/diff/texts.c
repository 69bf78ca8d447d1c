// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A line that occurs once in each text is the same line, and so are its neighbours for as long as
 * they agree. Unlike the shortest edit of diff(1), this follows a function that was moved, and
 * never pairs the "return 0;" of one function with that of another.
 */
#include <ctype.h>

#include "base/search.h"
#include "diff/texts.h"

struct occurrence {
	uint64_t hash;
	size_t number;
	int side;
};

uint64_t hash_string(const char *text)
{
	uint64_t hash = 0;

	while (*text)
		hash = hash_more(hash, (unsigned char)*text++);
	return hash;
}

bool text_split(text_t *lines, const char *text, size_t size)
{
	const struct text_line empty = { .is_brace = true };
	struct text_line line = empty;

	if (!array_add(lines, empty))
		return false;
	for (size_t i = 0; i < size; i++) {
		unsigned char letter = text[i];

		if (!isspace(letter)) {
			line.hash = hash_more(line.hash, letter);
			line.is_brace &= letter == '{' || letter == '}';
		}
		if (letter != '\n' && i + 1 < size)
			continue;
		if (!array_add(lines, line))
			return false;
		line = empty;
	}
	return array_add(lines, empty);
}

static void join(text_t texts[2], size_t a, size_t b)
{
	struct text_line *x, *y;

	if (!a || !b || a >= texts[0].count || b >= texts[1].count)
		return;
	x = &texts[0].at[a];
	y = &texts[1].at[b];
	if (!x->partner && !y->partner && x->hash == y->hash) {
		x->partner = b;
		y->partner = a;
	}
}

static bool join_unique_lines(text_t texts[2])
{
	struct occurrence *all = calloc(texts[0].count + texts[1].count, sizeof(*all));
	size_t count = 0, end;

	if (!all)
		return false;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 1; i < texts[side].count; i++)
			all[count++] = (struct occurrence){ texts[side].at[i].hash, i, side };
	}
	qsort(all, count, sizeof(*all), compare_keys);
	for (size_t i = 0; i < count; i = end) {
		for (end = i + 1; end < count && all[end].hash == all[i].hash;)
			end++;
		if (end == i + 2 && all[i].side != all[i + 1].side)
			join(texts, all[i + all[i].side].number, all[i + !all[i].side].number);
	}
	free(all);
	return true;
}

bool texts_match(text_t texts[2])
{
	const struct text_line *first = texts[0].at;

	if (!join_unique_lines(texts))
		return false;
	for (size_t i = 0; i < texts[0].count; i++) {
		if (!i || first[i].partner)
			join(texts, i + 1, first[i].partner + 1);
	}
	join(texts, texts[0].count - 1, texts[1].count - 1);
	for (size_t i = texts[0].count; --i;) {
		if (first[i].partner)
			join(texts, i - 1, first[i].partner - 1);
	}
	return true;
}
