// SPDX-License-Identifier: GPL-2.0
/* Messages on standard error, and the parsing of options and their values. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <dstrace/files.h>

#include "cli.h"
#include "escape.h"
#include "progress.h"

static const struct command *current;

int cli_run(const struct command *command, int argc, char **argv)
{
	current = command;
	return command->run(argc, argv);
}

/* Messages quote names from recordings, whose escape sequences must not reach the terminal. */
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

static _Atomic bool warnings_muted;

void cli_mute_warnings(bool muted)
{
	warnings_muted = muted;
}

/* The decoder and the symbol lookup each warn of the same missing file, on any thread. */
void cli_warn_once(void *context __attribute__((unused)), const char *message)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static void *given;

	pthread_mutex_lock(&lock);
	if (!warnings_muted && !tfind(message, &given, compare_warnings)) {
		char *copy = strdup(message);

		cli_message("%s", message);
		if (copy && !tsearch(copy, &given, compare_warnings))
			free(copy);
	}
	pthread_mutex_unlock(&lock);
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

void cli_output_failed(int cause)
{
	cli_message("cannot write the output: %s", strerror(cause));
}

int cli_flush_stdout(void)
{
	if ((!fflush(stdout) && !ferror(stdout)) || errno == EPIPE)
		return EXIT_SUCCESS;
	cli_output_failed(errno);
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

uint64_t cli_count_up_to(const char *option, const char *text, uint64_t most)
{
	uint64_t count = cli_count(option, text);

	if (count > most)
		cli_usage_error("%s can be at most %" PRIu64 ", not '%s'", option, most, text);
	return count;
}

size_t cli_limit(const char *option, const char *text)
{
	uint64_t count = cli_count(option, text);

	return count < SIZE_MAX ? count : SIZE_MAX;
}

uint64_t cli_size(const char *option, const char *text)
{
	uint64_t size;

	if (!dstrace_parse_size(text, &size))
		cli_usage_error("%s takes a size such as 64k, 4M or 1GiB, not '%s'", option, text);
	return size;
}

bool cli_format_is_json(const char *text)
{
	if (strcmp(text, "text") != 0 && strcmp(text, "json") != 0)
		cli_usage_error("--format takes text or json, not '%s'", text);
	return !strcmp(text, "json");
}

void cli_expect_no_operand(int argc, char **argv, const char *advice)
{
	if (optind < argc)
		cli_usage_error("unexpected argument '%s'%s", argv[optind], advice);
}

void cli_refuse_to_replace(const char *path, const char *input)
{
	struct stat a, b;

	if (!strcmp(input, "-"))
		input = "/dev/stdin";
	if (!stat(path, &a) && !stat(input, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		cli_usage_error("-o %s would replace the input; name another file", path);
}

void cli_add_choice(struct cli_choices *choices, const char *name)
{
	char *text = choices->text;

	if (choices->last) {
		(void)snprintf(text + choices->settled, sizeof(choices->text) - choices->settled,
			       "%s%s", choices->settled ? ", " : "", choices->last);
		choices->settled = strlen(text);
	}
	(void)snprintf(text + choices->settled, sizeof(choices->text) - choices->settled, "%s%s",
		       choices->last ? " or " : "", name);
	choices->last = name;
}
