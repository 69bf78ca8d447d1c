// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Of libiberty, only the forms with a callback are used: the others exit if memory runs out. */
#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/demangle.h"
#include "symbols/split.h"

#define NAME_SIZE 4096

struct name {
	jmp_buf full;
	size_t length;
	char text[NAME_SIZE];
};

static bool append(struct name *name, const char *text, size_t length)
{
	size_t room = sizeof(name->text) - name->length;

	memcpy(name->text + name->length, text, length < room ? length : room);
	name->length += length < room ? length : room;
	return length < room;
}

/* Back references let a short symbol stand for gigabytes. */
static void take_part(const char *text, size_t length, void *context)
{
	struct name *name = context;

	if (!append(name, text, length))
		longjmp(name->full, 1);
}

static bool expand(struct name *name, const char *symbol, int options)
{
	if (setjmp(name->full))
		return true;
	/* Rust's older symbols are valid C++ too, so Rust comes first. */
	name->length = 0;
	if (rust_demangle_callback(symbol, options, take_part, name))
		return true;
	name->length = 0;
	return cplus_demangle_v3_callback(symbol, options, take_part, name);
}

/* The demangler drops such a suffix with the parameters. This does the same for C. */
static const char *without_clone(struct arena *arena, const char *symbol)
{
	size_t length = clone_stem_length(symbol);

	return symbol[length] ? arena_string(arena, symbol, length) : symbol;
}

const char *demangle(struct arena *arena, const char *symbol, bool parameters)
{
	size_t length = strcspn(symbol, "@");
	char bare[NAME_SIZE];
	struct name name;

	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R') || length >= sizeof(bare))
		return parameters ? symbol : without_clone(arena, symbol);
	*(char *)mempcpy(bare, symbol, length) = '\0';
	if (!expand(&name, bare, DMGL_ANSI | (parameters ? DMGL_PARAMS : 0)))
		return symbol;
	append(&name, symbol + length, strlen(symbol + length));
	return arena_string(arena, name.text, name.length);
}
