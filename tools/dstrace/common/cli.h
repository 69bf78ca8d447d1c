/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands share: messages, and the parsing of options. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#include <dstrace/base.h>

#define EXIT_USAGE 2

#define DEFAULT_RECORDING "dstrace.data"

struct command {
	const char *name;
	const char *summary;
	const char *help;		   /* usage, options and examples */
	int (*run)(int argc, char **argv); /* argv[0] is the name; returns the exit status */
};

/* Runs @command, to which help and usage errors then refer. */
int cli_run(const struct command *command, int argc, char **argv);

/* Prints "dstrace: ..." on standard error. It is one line, so the format has no newline. */
void cli_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints @message unless it has been printed before. It fits the library's callbacks. */
void cli_warn_once(void *context, const char *message);

/* While @muted, cli_warn_once() prints nothing. */
void cli_mute_warnings(bool muted);

/* Fills @error, which may be NULL, as the library would, and returns -ENOMEM. */
int cli_no_memory(struct dstrace_error *error);

static inline const char *plural(uint64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

/* As cli_message(), then points to --help and exits with EXIT_USAGE. */
void cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* Says that the output could not be written, for the errno @cause. */
void cli_output_failed(int cause);

/* EXIT_SUCCESS, or EXIT_FAILURE with a message if standard output could not be written. */
int cli_flush_stdout(void);

/* Returns as cli_flush_stdout() does. */
int cli_print_version(void);

/*
 * getopt_long() that stops at the first operand and returns only options of the
 * caller's, or -1. It serves --help and --version, and refuses the rest as usage errors.
 */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Each parses the argument of @option, and makes a bad one a usage error. None returns 0. */
uint64_t cli_count(const char *option, const char *text);
uint64_t cli_count_up_to(const char *option, const char *text, uint64_t most);
size_t cli_limit(const char *option, const char *text);	 /* a count, cut to SIZE_MAX */
uint64_t cli_size(const char *option, const char *text); /* 4096, 64k, 4M, 1GiB */

/* Parses a --format that may be text or json. Another is a usage error. */
bool cli_format_is_json(const char *text);

/* A word that is left after the options is a usage error, whose message ends with @advice. */
void cli_expect_no_operand(int argc, char **argv, const char *advice);

/* It is a usage error if the output at @path is @input, which may be "-". */
void cli_refuse_to_replace(const char *path, const char *input);

/* Names for a message, in the form "a, b or c". It starts as all zeros. */
struct cli_choices {
	char text[256];
	size_t settled; /* the length of @text without its last name and the " or " */
	const char *last;
};

void cli_add_choice(struct cli_choices *choices, const char *name);

#endif
