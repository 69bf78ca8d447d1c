// SPDX-License-Identifier: GPL-2.0
/*
 * GDB talks to a server (server.c) that moves threads through their recorded histories (history/).
 * Those have no stack pointer, so a script in GDB asks the server for the frames (script.c).
 */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/input.h"
#include "gdb_command.h"
#include "launch.h"
#include "server.h"

struct gdb_request {
	struct input input;
	const char *core;
	const char *gdb;
	pid_t pid;
	size_t program; /* from 1 */
	bool list;
	bool serve;
};

static void parse_options(int argc, char **argv, struct gdb_request *request)
{
	enum {
		CORE = INPUT_OPTIONS_END,
		GDB,
		LIST,
		PID,
		PROGRAM,
		SERVE,
	};
	static const struct option known[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "core", required_argument, NULL, CORE },
		{ "gdb", required_argument, NULL, GDB },
		{ "list", no_argument, NULL, LIST },
		{ "pid", required_argument, NULL, PID },
		{ "program", required_argument, NULL, PROGRAM },
		{ "serve", no_argument, NULL, SERVE },
		SYSROOT_OPTION,
		{ 0 },
	};
	int option;

	request->gdb = "gdb";
	while ((option = cli_next_option(argc, argv, "i:", known)) != -1) {
		if (option == CORE)
			request->core = optarg;
		else if (option == GDB)
			request->gdb = optarg;
		else if (option == LIST)
			request->list = true;
		else if (option == PID)
			request->pid = cli_count_up_to("--pid", optarg, INT_MAX);
		else if (option == PROGRAM)
			request->program = cli_limit("--program", optarg);
		else if (option == SERVE)
			request->serve = true;
		else
			input_option(&request->input, option, optarg);
	}
	if (request->serve || request->list)
		cli_expect_no_operand(argc, argv, "; --serve and --list start no GDB");
	if (strcmp(argv[optind - 1], "--") != 0)
		cli_expect_no_operand(
			argc, argv,
			"; a recording is named with -i, and GDB's arguments follow --");
	if (request->pid && request->program)
		cli_usage_error("choose with --pid or with --program, not both");
	if (request->serve && request->input.recording && !strcmp(request->input.recording, "-"))
		cli_usage_error("--serve needs standard input for GDB; name a file with -i");
}

/* NULL after a message. */
static const struct program *choose(const struct gdb_request *request, const programs_t *programs)
{
	const struct program *program = programs_choose(programs, request->pid);

	if (!programs->count)
		cli_message("the recording has no program with code; trace one in user mode");
	else if (request->program > programs->count)
		cli_message("the recording has only %zu program%s; --list shows them",
			    programs->count, plural(programs->count, "s"));
	else if (!program)
		cli_message("the recording has no process %d; --list shows those that it has",
			    request->pid);
	else
		return request->program ? &programs->at[request->program - 1] : program;
	return NULL;
}

static void stop_serving(int signal)
{
	(void)signal;
	close(STDIN_FILENO);
}

/* GDB closes a pipe and then sends SIGTERM, and there is still a folder to remove. */
static int serve(struct session *session)
{
	(void)signal(SIGINT, SIG_IGN);
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGTERM, stop_serving);
	(void)signal(SIGHUP, stop_serving);
	server_run(session, STDIN_FILENO, STDOUT_FILENO);
	return EXIT_SUCCESS;
}

static int debug(const struct gdb_request *request, struct dstrace_trace *trace, char **arguments)
{
	/* They last until the exit. */
	static struct session session;
	static programs_t programs;
	struct dstrace_error damage = DSTRACE_ERROR_INIT;
	const struct program *program;
	int status = EXIT_FAILURE;

	programs_find(&programs, trace);
	if (request->list) {
		programs_print(&programs);
		return cli_flush_stdout();
	}
	program = choose(request, &programs);
	session.programs = programs.count;
	session.sysroot = request->input.sysroot;
	if (program && session_open(&session, program, request->core)) {
		if (dstrace_trace_check(trace, &damage))
			cli_warn_once(NULL, damage.message);
		status = request->serve ? serve(&session)
					: launch_gdb(&session, request->gdb, arguments);
	}
	session_close(&session);
	return status;
}

static int run(int argc, char **argv)
{
	struct gdb_request request = { 0 };
	struct dstrace_trace *trace;
	int status = EXIT_FAILURE;

	parse_options(argc, argv, &request);
	trace = input_open(&request.input, true);
	if (trace && input_require_branches(trace))
		status = debug(&request, trace, argv + optind);
	dstrace_trace_close(trace);
	return status;
}

const struct command gdb_command = {
	.name = "gdb",
	.summary = "step through a recording in GDB, backwards and forwards",
	.help = "Usage: dstrace gdb [-i FILE] [OPTIONS] [-- GDB-ARGUMENTS]\n"
		"\n"
		"Opens a recording in GDB, at its end. reverse-step, reverse-next, reverse-finish,\n"
		"reverse-continue, their forward forms, breakpoints, bt and threads work. Values that\n"
		"the recording does not hold are <unavailable>.\n"
		"\n"
		"  -i, --input FILE   the recording (default " DEFAULT_RECORDING
		"), or - for standard input\n" SYSROOT_HELP
		"  --core FILE        a core file of the same run, for the data of the last moment\n"
		"  --list             list the recorded programs: one for each fork and exec\n"
		"  --program N        open this one of them (default: the one that crashed)\n"
		"  --pid PID          open the last program of this process\n"
		"  --gdb PROGRAM      the GDB to run (default gdb)\n"
		"  --serve            run no GDB; be the other end of its 'target remote | ...'\n"
		"\n"
		"Examples:\n"
		"  dstrace record -- ./crash; dstrace gdb\n"
		"  dstrace gdb -i crash.data -- -batch -ex 'reverse-next 3' -ex bt\n",
	.run = run,
};
