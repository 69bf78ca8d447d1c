// SPDX-License-Identifier: GPL-2.0
/* dstrace export: its options, its table of formats, and where the result goes. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/input.h"
#include "conversion.h"
#include "export.h"
#include "export_file.h"

extern const struct export_format perfetto_format, folded_format, lcov_format, autofdo_format;

static const struct export_format *const formats[] = {
	&perfetto_format, &folded_format, &lcov_format, &autofdo_format, NULL,
};

struct export_request {
	struct input input;
	const struct export_format *format;
	const char *object;
	struct filter filter;
	const char *path; /* NULL for standard output */
};

static const struct export_format *find_format(const char *name)
{
	struct cli_choices names = { 0 };

	for (const struct export_format *const *format = formats; *format; format++) {
		if (name && !strcmp(name, (*format)->name))
			return *format;
		cli_add_choice(&names, (*format)->name);
	}
	if (name)
		cli_usage_error("--format takes %s, not '%s'", names.text, name);
	cli_usage_error("choose a --format: %s", names.text);
}

static void check_destination(const struct export_request *request)
{
	const struct input *input = &request->input;
	const char *recording = input->recording ? input->recording : DEFAULT_RECORDING;

	if (!request->path) {
		if (request->format->binary && isatty(STDOUT_FILENO))
			cli_usage_error("%s is a binary format; name a file with -o",
					request->format->name);
		return;
	}
	cli_refuse_to_replace(request->path, input->raw_path ? input->raw_path : recording);
	for (size_t i = 0; i < input->raw.image_count; i++)
		cli_refuse_to_replace(request->path, input->images[i].path);
}

static void parse_options(int argc, char **argv, struct export_request *request)
{
	enum {
		FORMAT = INPUT_OPTIONS_END
	};
	static const struct option known[] = {
		INPUT_OPTIONS,	{ "format", required_argument, NULL, FORMAT },
		FILTER_OPTIONS, { "output", required_argument, NULL, 'o' },
		{ 0 },
	};
	const char *format = NULL;
	int option;

	while ((option = cli_next_option(argc, argv, "i:o:", known)) != -1) {
		if (option == FORMAT)
			format = optarg;
		else if (option == 'o')
			request->path = strcmp(optarg, "-") != 0 ? optarg : NULL;
		else if (!filter_option(&request->filter, option, optarg))
			input_option(&request->input, option, optarg);
	}
	cli_expect_no_operand(argc, argv, "; a recording is named with -i");
	request->format = find_format(format);
	request->object = request->filter.objects.at[0];
	if (request->format->one_object &&
	    (request->filter.tid_count || request->filter.functions.count ||
	     request->filter.objects.count > 1))
		cli_usage_error("--format %s takes one --object, and neither --tid nor --function",
				format);
	check_destination(request);
}

static int cannot_write(const struct export_request *request, int cause)
{
	/* A reader that has seen enough, such as head, should not fail the pipeline. */
	if (cause == EPIPE)
		return EXIT_SUCCESS;
	cli_message("cannot write %s: %s", request->path ? request->path : "the output",
		    cause == ENOLINK
			    ? "it is a symbolic link to nothing. Choose another output file."
			    : strerror(cause));
	return EXIT_FAILURE;
}

static int write_export(const struct export_request *request, struct conversion *conversion)
{
	int err;

	conversion->out.fd = request->path ? export_file_open(request->path) : STDOUT_FILENO;
	if (conversion->out.fd < 0)
		return cannot_write(request, errno);
	err = request->format->write(conversion);
	output_flush(&conversion->out);
	if (!err)
		err = dstrace_trace_check(conversion->trace, &conversion->error);
	if (request->path &&
	    export_file_close(conversion->out.fd, !err && !conversion->out.failure) &&
	    !conversion->out.failure)
		conversion->out.failure = errno;
	if (conversion->out.failure)
		return cannot_write(request, conversion->out.failure);
	if (!err)
		return EXIT_SUCCESS;
	cli_message("%s", conversion->error.message);
	if (request->path && err == -EBADMSG)
		cli_message("%s was not written. Without -o, what can be read is exported.",
			    request->path);
	return EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
	static struct conversion conversion;
	static struct export_request request;
	int status = EXIT_FAILURE;

	parse_options(argc, argv, &request);
	conversion.error.size = sizeof(conversion.error);
	conversion.object = request.object;
	conversion.filter = &request.filter;
	conversion.out.threaded = input_use_threads(&request.input);
	conversion.trace = input_open(&request.input, true);
	if (!conversion.trace)
		return EXIT_FAILURE;
	(void)signal(SIGPIPE, SIG_IGN);
	if ((request.format->takes_samples || input_require_branches(conversion.trace)) &&
	    filter_check(conversion.filter, conversion.trace))
		status = write_export(&request, &conversion);
	filter_free(conversion.filter);
	dstrace_trace_close(conversion.trace);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "convert a recording for other tools",
	.help = "Usage: dstrace export [INPUT] --format FORMAT [--object FILE] [-o FILE]\n"
		"\n"
		"Converts a recording of dstrace, or of perf's intel_bts or intel_pt.\n"
		"autofdo also takes the branch stacks (LBR) of 'perf record -b'.\n"
		"\n" INPUT_HELP "  --format FORMAT    one of those below\n"
		"  --object FILE      the program or library to count (default: the main program);\n"
		"                     for perfetto and folded, a filter as in 'dstrace show'\n"
		"  --tid, --function  for perfetto and folded, likewise\n"
		"  -o, --output FILE  replaced only if the export succeeds (default: standard output)\n"
		"\n"
		"Formats:\n"
		"  perfetto           a timeline of calls, for ui.perfetto.dev\n"
		"  folded             the branches taken in each call stack, for flame graphs\n"
		"  lcov               one object's line, function and branch coverage, for genhtml\n"
		"  autofdo            one object's profile, for create_gcov and create_llvm_prof\n"
		"\n"
		"Examples:\n"
		"  dstrace export --format lcov -o run.info && genhtml --branch-coverage -o html run.info\n"
		"  dstrace export --format autofdo -o profile.txt\n",
	.run = run,
};
