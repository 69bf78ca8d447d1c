// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/call_tracker.h"
#include "common/input.h"
#include "export.h"
#include "export_file.h"
#include "print/terminal.h"

struct export_format {
	const char *name;
	int (*write)(struct export_job *job);
	bool one_object; /* it takes --object, and no filters */
	bool binary;	 /* not for a terminal */
};

static const struct export_format formats[] = {
	{ "perfetto", export_perfetto, .binary = true },
	{ "folded", export_folded, .binary = false },
	{ "lcov", export_lcov, .one_object = true },
	{ "autofdo", export_autofdo, .one_object = true },
	{ 0 },
};

struct request {
	struct input input;
	const struct export_format *format;
	const char *object;
	struct filter filter;
	const char *path; /* NULL for standard output */
};

int export_open_profile(struct export_job *job, struct dstrace_profile **profile)
{
	const struct dstrace_profile_info *info;
	const struct dstrace_profile_options options = { sizeof(options), job->object,
							 progress_callback, NULL };
	int err;

	/* Nothing is written until all is read. */
	progress_begin(-1);
	err = dstrace_profile_open(job->trace, &options, profile, &job->error);
	progress_clear();
	if (err)
		return err;
	info = dstrace_profile_info(*profile);
	if (info->gaps)
		cli_message("the trace has %" PRIu64 " gap%s: what ran there is not counted",
			    info->gaps, plural(info->gaps, "s"));
	if (info->overwritten)
		cli_message("this is a flight recording: only the end of the run is counted");
	if (!info->range_count)
		cli_message("the trace has no branch in %s; --object chooses another file",
			    info->object);
	return 0;
}

static const struct export_format *find_format(const char *name)
{
	char names[128], *end = names;

	for (const struct export_format *format = formats; format->name; format++) {
		if (name && !strcmp(name, format->name))
			return format;
		if (format != formats)
			end = stpcpy(end, format[1].name ? ", " : " or ");
		end = stpcpy(end, format->name);
	}
	if (name)
		cli_usage_error("--format takes %s, not '%s'", names, name);
	cli_usage_error("choose a --format: %s", names);
}

static void refuse_to_replace(const char *path, const char *input)
{
	struct stat a, b;

	if (!strcmp(input, "-"))
		input = "/dev/stdin";
	if (!stat(path, &a) && !stat(input, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		cli_usage_error("-o %s would replace the input; name another file", path);
}

static void check_destination(const struct request *request)
{
	const struct input *input = &request->input;
	const char *recording = input->recording ? input->recording : DEFAULT_RECORDING;

	if (!request->path) {
		if (request->format->binary && isatty(STDOUT_FILENO))
			cli_usage_error("%s is a binary format; name a file with -o",
					request->format->name);
		return;
	}
	refuse_to_replace(request->path, input->raw_path ? input->raw_path : recording);
	for (size_t i = 0; i < input->raw.image_count; i++)
		refuse_to_replace(request->path, input->images[i].path);
}

static void parse_options(int argc, char **argv, struct request *request)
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
	if (optind < argc)
		cli_usage_error("unexpected argument '%s'; a recording is named with -i",
				argv[optind]);
	request->format = find_format(format);
	request->object = request->filter.objects.at[0];
	if (request->format->one_object &&
	    (request->filter.tid_count || request->filter.functions.count ||
	     request->filter.objects.count > 1))
		cli_usage_error("--format %s takes one --object, and neither --tid nor --function",
				format);
	check_destination(request);
}

static int cannot_write(const struct request *request, int cause)
{
	/* A reader that has seen enough, such as head, should not fail the pipeline. */
	if (cause == EPIPE)
		return EXIT_SUCCESS;
	cli_message("cannot write %s: %s", request->path ? request->path : "the output",
		    strerror(cause));
	return EXIT_FAILURE;
}

static int write_export(const struct request *request, struct export_job *job)
{
	int err;

	job->out.fd = request->path ? export_file_open(request->path) : STDOUT_FILENO;
	if (job->out.fd < 0)
		return cannot_write(request, errno);
	err = request->format->write(job);
	output_flush(&job->out);
	if (!err)
		err = dstrace_trace_check(job->trace, &job->error);
	if (request->path && export_file_close(job->out.fd, !err && !job->out.failure) &&
	    !job->out.failure)
		job->out.failure = errno;
	if (job->out.failure)
		return cannot_write(request, job->out.failure);
	if (!err)
		return EXIT_SUCCESS;
	cli_message("%s", job->error.message);
	if (request->path && err == -EBADMSG)
		cli_message("%s was not written. Without -o, what can be read is exported.",
			    request->path);
	return EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
	static struct export_job job;
	static struct request request;
	int status = EXIT_FAILURE;

	parse_options(argc, argv, &request);
	job.error.size = sizeof(job.error);
	job.object = request.object;
	job.filter = &request.filter;
	job.trace = input_open(&request.input, true);
	if (!job.trace)
		return EXIT_FAILURE;
	(void)signal(SIGPIPE, SIG_IGN);
	if (walk_has_branches(job.trace) && filter_check(job.filter, job.trace))
		status = write_export(&request, &job);
	filter_free(job.filter);
	dstrace_trace_close(job.trace);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "convert a recording for other tools",
	.help = "Usage: dstrace export [INPUT] --format FORMAT [--object FILE] [-o FILE]\n"
		"\n"
		"Converts a recording of dstrace, or of perf's intel_bts or intel_pt.\n"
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
