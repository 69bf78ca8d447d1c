// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli.h"
#include "escape.h"
#include "print/terminal.h"

static const struct command *current;

int cli_run(const struct command *command, int argc, char **argv)
{
	current = command;
	return command->run(argc, argv);
}

/* Messages quote names from recordings, which must not drive the terminal. */
static __attribute__((format(printf, 1, 0))) void print_message(const char *format,
								va_list arguments)
{
	char text[4096], safe[ESCAPED_SIZE(sizeof(text))];

	(void)vsnprintf(text, sizeof(text), format, arguments);
	*escape_for_terminal(safe, text) = '\0';
	progress_clear();
	(void)fprintf(stderr, "dstrace: %s\n", safe);
}

void cli_message(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
}

static int compare_warnings(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* Decoding and naming miss the same files. */
void cli_warn_once(void *context __attribute__((unused)), const char *message)
{
	static void *given;
	char *copy;

	if (tfind(message, &given, compare_warnings))
		return;
	cli_message("%s", message);
	copy = strdup(message);
	if (copy && !tsearch(copy, &given, compare_warnings))
		free(copy);
}

int cli_no_memory(struct dstrace_error *error)
{
	if (error)
		*error = (struct dstrace_error){ sizeof(*error), -ENOMEM, "out of memory" };
	return -ENOMEM;
}

void cli_usage_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
	(void)fprintf(stderr, "Try 'dstrace %s%s--help'.\n", current ? current->name : "",
		      current ? " " : "");
	exit(EXIT_USAGE);
}

int cli_flush_stdout(void)
{
	if ((!fflush(stdout) && !ferror(stdout)) || errno == EPIPE)
		return EXIT_SUCCESS;
	cli_message("cannot write the output: %s", strerror(errno));
	return EXIT_FAILURE;
}

int cli_print_version(void)
{
	printf("dstrace %s\n", dstrace_version());
	return cli_flush_stdout();
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	const char *word = optind < argc ? argv[optind] : "";
	char specification[64];
	int option;

	if (!strcmp(word, "-h") || !strcmp(word, "--help")) {
		(void)fputs(current->help, stdout);
		exit(cli_flush_stdout());
	}
	if (!strcmp(word, "--version"))
		exit(cli_print_version());
	(void)snprintf(specification, sizeof(specification), "+:%s", letters);
	option = getopt_long(argc, argv, specification, options, NULL);
	if (option == ':')
		cli_usage_error("option '%s' needs a value", word);
	if (option == '?')
		cli_usage_error("unknown option '%s'", word);
	return option;
}

/* Returns what follows the digits, or NULL unless they make a positive number. */
static const char *parse_positive(const char *text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, 10);
	return errno || !*value ? NULL : end;
}

uint64_t cli_count(const char *option, const char *text)
{
	uint64_t count;
	const char *rest = parse_positive(text, &count);

	if (!rest || *rest)
		cli_usage_error("%s takes a whole number from 1 up, not '%s'", option, text);
	return count;
}

size_t cli_limit(const char *option, const char *text)
{
	uint64_t count = cli_count(option, text);

	return count < SIZE_MAX ? count : SIZE_MAX;
}

/* The power of two that a unit stands for, or -1. */
static int unit_shift(const char *unit)
{
	static const char prefixes[] = "kmgt";
	const char *prefix;

	if (!*unit || !strcasecmp(unit, "b"))
		return 0;
	prefix = strchr(prefixes, tolower((unsigned char)*unit++));
	if (!prefix || (*unit && strcasecmp(unit, "b") != 0 && strcasecmp(unit, "ib") != 0))
		return -1;
	return 10 * (prefix - prefixes + 1);
}

uint64_t cli_size(const char *option, const char *text)
{
	uint64_t size;
	const char *unit = parse_positive(text, &size);
	int shift = unit ? unit_shift(unit) : -1;

	if (shift < 0 || size > UINT64_MAX >> shift)
		cli_usage_error("%s takes a size such as 64k, 4M or 1GiB, not '%s'", option, text);
	return size << shift;
}

enum format cli_format(const char *text)
{
	if (!strcmp(text, "text"))
		return FORMAT_TEXT;
	if (!strcmp(text, "raw"))
		return FORMAT_RAW;
	if (!strcmp(text, "json"))
		return FORMAT_JSON;
	cli_usage_error("--format takes text, raw or json, not '%s'", text);
}
