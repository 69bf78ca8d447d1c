// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <zstd.h>

#include "base/kernel_address.h"
#include "symbols/kallsyms.h"
#include "symbols/split.h"

/* Twenty times what a distribution's kernel has. */
#define TEXT_MAX (128 << 20)

struct text {
	size_t total;
	size_t used;
	char bytes[64 << 10];
};

/* A line is "ADDRESS TYPE NAME", and then a tab and the module if there is one. */
static int add_line(struct functions *functions, const char *line)
{
	char *rest;
	struct function function = { .start = parse_kernel_address(line, &rest),
				     .end = UINT64_MAX };

	if (strlen(rest) < 4)
		return -EBADMSG;
	function.name = rest + 3;
	function.rank = !isupper((unsigned char)rest[1]);
	return functions_add(functions, function, strcspn(function.name, "\t")) ? 0 : -ENOMEM;
}

/* Takes the whole lines, and leaves the start of the next. */
static int add_lines(struct functions *functions, struct text *text)
{
	char *line = text->bytes, *limit = text->bytes + text->used, *end;

	for (; (end = memchr(line, '\n', limit - line)); line = end + 1) {
		int err;

		*end = '\0';
		err = add_line(functions, line);
		if (err)
			return err;
	}
	text->total += line - text->bytes;
	text->used = limit - line;
	memmove(text->bytes, line, text->used);
	return text->used == sizeof(text->bytes) || text->total > TEXT_MAX ? -EBADMSG : 0;
}

static int expand(struct functions *functions, const struct machine *machine, ZSTD_DCtx *context,
		  struct text *text)
{
	size_t missing = 0;

	for (size_t i = 0; i < machine->kallsyms.count; i++) {
		ZSTD_inBuffer input = { machine->kallsyms.at[i].at, machine->kallsyms.at[i].size,
					0 };

		/* zstd keeps back the last byte of a frame until all output has been taken. */
		while (input.pos < input.size) {
			ZSTD_outBuffer output = { text->bytes, sizeof(text->bytes), text->used };
			int err;

			missing = ZSTD_decompressStream(context, &output, &input);
			if (ZSTD_isError(missing))
				return -EBADMSG;
			text->used = output.pos;
			err = add_lines(functions, text);
			if (err)
				return err;
		}
	}
	return missing ? -EBADMSG : 0;
}

int functions_add_kallsyms(struct functions *functions, const struct machine *machine)
{
	struct text *text = calloc(1, sizeof(*text));
	ZSTD_DCtx *context = ZSTD_createDCtx();
	int err = text && context ? expand(functions, machine, context, text) : -ENOMEM;

	ZSTD_freeDCtx(context);
	free(text);
	if (!err && !functions_join_parts(functions, NULL))
		err = -ENOMEM;
	if (err)
		functions_free(functions);
	functions_sort(functions);
	return err;
}
