// SPDX-License-Identifier: GPL-2.0
/* The table of the formats of dstrace show. */
#include "show_format.h"
#include "common/cli.h"

extern const struct show_format text_format, raw_format, json_format;

/* The first is the default. */
static const struct show_format *const formats[] = {
	&text_format,
	&raw_format,
	&json_format,
	NULL,
};

const struct show_format *show_format_default(void)
{
	return formats[0];
}

const struct show_format *show_format_parse(const char *name)
{
	struct cli_choices names = { 0 };

	for (const struct show_format *const *format = formats; *format; format++) {
		if (!strcmp(name, (*format)->name))
			return *format;
		cli_add_choice(&names, (*format)->name);
	}
	cli_usage_error("--format takes %s, not '%s'", names.text, name);
}

void show_format_require_calls(const struct show_format *format)
{
	struct cli_choices names = { 0 };

	if (format->calls)
		return;
	for (const struct show_format *const *other = formats; *other; other++) {
		if ((*other)->calls)
			cli_add_choice(&names, (*other)->name);
	}
	cli_usage_error("--calls, --stack and --inlined need --format %s", names.text);
}

void show_format_require_listing(const struct show_format *format)
{
	struct cli_choices names = { 0 };

	if (format->listing)
		return;
	for (const struct show_format *const *other = formats; *other; other++) {
		if ((*other)->listing)
			cli_add_choice(&names, (*other)->name);
	}
	cli_usage_error("--fold, --source and --asm need --format %s", names.text);
}
