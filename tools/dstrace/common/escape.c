// SPDX-License-Identifier: GPL-2.0
/* Decodes UTF-8, and escapes what a terminal or a JSON string must not get. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "escape.h"

#define REPLACEMENT_CHARACTER 0xfffd

/* The length of the UTF-8 character at @text, or 0 if it is malformed. */
static int decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned char first = *text;
	int length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;

	*code = first;
	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first >= 0xf8)
		return 0;
	*code &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* C0, DEL and C1, and the characters that break a line or reorder it. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static char *put_escape(char *to, char letter, uint32_t value, int digits)
{
	*to++ = '\\';
	*to++ = letter;
	while (digits--)
		*to++ = "0123456789abcdef"[value >> 4 * digits & 15];
	return to;
}

char *escape_for_terminal(char *to, const char *text)
{
	while (*text) {
		uint32_t code;
		int length = decode(text, &code);

		if (!length || is_control(code)) {
			to = put_escape(to, 'x', (unsigned char)*text++, 2);
		} else {
			to = mempcpy(to, text, length);
			text += length;
		}
	}
	return to;
}

char *escape_for_json(char *to, const char *text)
{
	*to++ = '"';
	while (*text) {
		uint32_t code;
		int length = decode(text, &code);

		if (!length || is_control(code)) {
			to = put_escape(to, 'u', length ? code : REPLACEMENT_CHARACTER, 4);
		} else {
			if (code == '"' || code == '\\')
				*to++ = '\\';
			to = mempcpy(to, text, length);
		}
		text += length ? length : 1;
	}
	*to++ = '"';
	return to;
}
