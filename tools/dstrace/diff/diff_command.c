// SPDX-License-Identifier: GPL-2.0
/* dstrace diff: its options, and comparing two recordings. */
#include <unistd.h>

#include "common/input.h"
#include "common/progress.h"
#include "diff_command.h"
#include "diff_print.h"
#include "print/terminal.h"

#define DEFAULT_CONTEXT 8

/* The exit statuses of diff(1). */
enum {
	EXIT_EQUAL,
	EXIT_DIFFERENT,
	EXIT_TROUBLE
};

struct diff_request {
	struct dstrace_diff_options options;
	const char *sysroot; /* or NULL */
	bool json;
};

static void take_name(struct comparison *comparison, const char *name)
{
	if (comparison->names[1])
		cli_usage_error("unexpected argument '%s'; diff takes two recordings", name);
	comparison->names[comparison->names[0] != NULL] = name;
}

static void parse_options(int argc, char **argv, struct diff_request *request,
			  struct comparison *comparison)
{
	enum {
		OBJECT = INPUT_OPTIONS_END,
		ALL,
		CONTEXT,
		FORMAT
	};
	static const struct option known[] = {
		{ "object", required_argument, NULL, OBJECT },
		{ "all", no_argument, NULL, ALL },
		{ "context", required_argument, NULL, CONTEXT },
		{ "format", required_argument, NULL, FORMAT },
		SYSROOT_OPTION,
		TERMINAL_OPTIONS,
		{ 0 },
	};

	while (optind < argc && strcmp(argv[optind], "--") != 0) {
		int option = cli_next_option(argc, argv, "", known);

		if (terminal_option(option, optarg))
			continue;
		if (option == OBJECT)
			request->options.object = optarg;
		else if (option == INPUT_SYSROOT)
			request->sysroot = optarg;
		else if (option == ALL)
			request->options.all = true;
		else if (option == CONTEXT)
			request->options.keep =
				strcmp(optarg, "0") != 0 ? cli_limit("--context", optarg) : 0;
		else if (option != FORMAT)
			take_name(comparison, argv[optind++]);
		else
			request->json = cli_format_is_json(optarg);
	}
	while (++optind < argc)
		take_name(comparison, argv[optind]);
	if (!comparison->names[1])
		cli_usage_error("name two recordings, such as good.data and bad.data");
	if (!strcmp(comparison->names[0], "-") && !strcmp(comparison->names[1], "-"))
		cli_usage_error("only one of the recordings can be standard input");
	if (request->options.all && request->options.object)
		cli_usage_error("choose --all or --object, not both");
}

static int report(struct comparison *comparison, bool json)
{
	const char *object = dstrace_diff_object(comparison->diff);
	struct output *out = &comparison->out;

	if (!comparison->common && !comparison->differing) {
		cli_message("neither recording has a branch in %s, so there is nothing to compare",
			    object ? object : "user mode");
		return EXIT_TROUBLE;
	}
	terminal_begin_output();
	out->fd = STDOUT_FILENO;
	(json ? diff_print_json : diff_print_text)(comparison);
	if (!output_finish(out))
		return EXIT_TROUBLE;
	return comparison->differing ? EXIT_DIFFERENT : EXIT_EQUAL;
}

static int run(int argc, char **argv)
{
	static struct comparison comparison;
	struct diff_request request = {
		.options = { .size = sizeof(request.options),
			     .keep = DEFAULT_CONTEXT,
			     .progress = progress_callback,
			     .builds = true },
	};
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	int status = EXIT_TROUBLE;

	parse_options(argc, argv, &request, &comparison);
	progress_begin(-1);
	if (comparison_open(&comparison, &request.options, request.sysroot, &error))
		cli_message("%s", error.message);
	else
		status = report(&comparison, request.json);
	comparison_close(&comparison);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "find where two runs of a program part",
	.help = "Usage: dstrace diff [--object FILE | --all] [--context N] [--format text|json] A B\n"
		"\n"
		"Finds the first branch on which two recordings disagree, in the program, its libraries\n"
		"and its children, wherever they were loaded. The system's loader and runtime are left\n"
		"out. Exits with 0 if there is no such branch, 1 if there is, 2 on trouble.\n"
		"Two builds, as before and after an edit, are compared by the source lines that ran.\n"
		"\n"
		"  --object FILE      compare only this program or library\n"
		"  --all              compare everything, also the loader and the C library\n"
		"  --context N        print the last N common branches or lines (default 8)\n"
		"  --format FORMAT    text (the default) or json\n" SYSROOT_HELP TERMINAL_HELP "\n"
		"Example:\n"
		"  dstrace record -o good.data -- ./parse good.txt\n"
		"  dstrace record -o bad.data -- ./parse bad.txt\n"
		"  dstrace diff good.data bad.data\n",
	.run = run,
};
