// SPDX-License-Identifier: GPL-2.0
/* dstrace archive: writes a recording and the files that it needs as one file. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <dstrace/files.h>

#include "archive.h"
#include "common/input.h"
#include "export/export_file.h"

#define DEFAULT_ARCHIVE "dstrace.archive"

struct archive_request {
	struct input input;
	const char *path; /* NULL for standard output */
	bool with_source;
};

static void parse_options(int argc, char **argv, struct archive_request *request)
{
	enum {
		SOURCE = INPUT_OPTIONS_END
	};
	static const struct option known[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "output", required_argument, NULL, 'o' },
		{ "source", no_argument, NULL, SOURCE },
		SYSROOT_OPTION,
		{ 0 },
	};
	int option;

	request->path = DEFAULT_ARCHIVE;
	while ((option = cli_next_option(argc, argv, "i:o:", known)) != -1) {
		if (option == SOURCE)
			request->with_source = true;
		else if (option == 'o')
			request->path = strcmp(optarg, "-") != 0 ? optarg : NULL;
		else
			input_option(&request->input, option, optarg);
	}
	cli_expect_no_operand(argc, argv,
			      "; a recording is named with -i, and the archive with -o");
	if (request->path)
		cli_refuse_to_replace(request->path, request->input.recording ?: DEFAULT_RECORDING);
	else if (isatty(STDOUT_FILENO))
		cli_usage_error("an archive is binary; name a file with -o");
}

static bool cannot_write(const char *path)
{
	cli_message("cannot write %s: %s", path,
		    errno == ENOLINK
			    ? "it is a symbolic link to nothing. Choose another output file."
			    : strerror(errno));
	return false;
}

static bool write_archive(const struct archive_request *request, struct dstrace_trace *trace,
			  struct dstrace_archive *archive)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	int fd, err;

	/* It is as private as a recording. */
	umask(0077);
	fd = request->path ? export_file_open(request->path) : STDOUT_FILENO;
	if (fd < 0)
		return cannot_write(request->path);
	err = dstrace_trace_archive(trace, fd, archive, &error);
	if (err)
		cli_message("%s", error.message);
	if (request->path && export_file_close(fd, !err) && !err)
		return cannot_write(request->path);
	return !err;
}

static int run(int argc, char **argv)
{
	struct dstrace_archive archive = { .size = sizeof(archive), .warn = cli_warn_once };
	struct dstrace_error damage = DSTRACE_ERROR_INIT;
	struct archive_request request = { 0 };
	struct dstrace_trace *trace;
	bool written;

	parse_options(argc, argv, &request);
	archive.with_source = request.with_source;
	trace = input_open(&request.input, false);
	if (!trace)
		return EXIT_FAILURE;
	(void)signal(SIGPIPE, SIG_IGN);
	written = write_archive(&request, trace, &archive);
	if (dstrace_trace_check(trace, &damage))
		cli_message("%s", damage.message);
	dstrace_trace_close(trace);
	if (written)
		cli_message("wrote the recording and %zu file%s to %s", archive.files,
			    plural(archive.files, "s"), request.path ?: "standard output");
	if (written && archive.missing)
		cli_message("the archive lacks %zu of the files that were mapped", archive.missing);
	return written && !archive.missing && !damage.code ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command archive_command = {
	.name = "archive",
	.summary = "pack a recording with its programs, for another machine",
	.help = "Usage: dstrace archive [-i FILE] [-o FILE] [--source]\n"
		"\n"
		"Writes one file with a recording, the programs and libraries that it mapped, and\n"
		"their debug files. Every command reads it as a recording, with names and lines, on\n"
		"any machine. Exits with 1 if a file could not be found, but writes the rest.\n"
		"\n"
		"  -i, --input FILE   the recording (default " DEFAULT_RECORDING
		"), or - for standard input\n"
		"  -o, --output FILE  default " DEFAULT_ARCHIVE "; - for standard output\n"
		"  --source           add the source files too\n" SYSROOT_HELP "\n"
		"Examples:\n"
		"  dstrace archive -i crash.data -o crash.archive\n"
		"  dstrace archive --source -o - | zstd >bug.zst\n",
	.run = run,
};
