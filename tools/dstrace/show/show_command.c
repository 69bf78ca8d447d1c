// SPDX-License-Identifier: GPL-2.0
/* dstrace show: parses and checks its options, and opens the trace. */
#include <stdlib.h>
#include <unistd.h>

#include "callers/callers.h"
#include "common/input.h"
#include "common/progress.h"
#include "packets.h"
#include "print/terminal.h"
#include "report/report.h"
#include "show.h"
#include "show_command.h"

enum request {
	REQUEST_ITEMS,
	REQUEST_PACKETS,
	REQUEST_REPORT,
	REQUEST_CALLERS,
};

static void check_report(const struct show_options *options, bool packets)
{
	if (packets || options->last || options->calls || options->stacks || options->switches ||
	    options->registers || options->filter.tid_count || !show_is_plain(options) ||
	    !options->format->for_people)
		cli_usage_error(
			"--report chooses by itself what to print, and is only text; leave out the other options");
}

static void check_callers(const char *function, const struct show_options *options, bool others)
{
	if (!*function)
		cli_usage_error("--callers takes the name of a function, not an empty word");
	if (others || options->calls || options->stacks || options->switches ||
	    options->registers || options->fold || options->source || options->assembly ||
	    options->inlined || !options->format->calls)
		cli_usage_error(
			"--callers goes only with --last, --tid, --function, --object, and --format text or json");
}

static void check_options(const struct show_options *options, bool packets)
{
	bool listing = options->fold || options->source || options->assembly;

	if (options->depth && !options->calls)
		cli_usage_error("--depth goes with --calls");
	if (packets && (options->calls || options->stacks || options->filter.tid_count ||
			!show_is_plain(options)))
		cli_usage_error(
			"--packets counts the whole trace, and takes no option but --format");
	if (options->calls && (listing || options->stacks))
		cli_usage_error("--calls goes with none of --stack, --fold, --source and --asm");
	if (options->calls || options->stacks || options->inlined)
		show_format_require_calls(options->format);
	if (listing)
		show_format_require_listing(options->format);
}

static enum request parse_options(int argc, char **argv, struct input *input,
				  struct show_options *options, const char **callers)
{
	enum {
		LAST = INPUT_OPTIONS_END,
		SWITCHES,
		REGISTERS,
		PACKETS,
		REPORT,
		CALLS,
		CALLERS,
		DEPTH,
		STACK,
		FOLD,
		INLINED,
		SOURCE,
		ASM,
		FORMAT
	};
	static const struct option known[] = {
		INPUT_OPTIONS,
		{ "last", required_argument, NULL, LAST },
		{ "switches", no_argument, NULL, SWITCHES },
		{ "registers", no_argument, NULL, REGISTERS },
		{ "packets", no_argument, NULL, PACKETS },
		{ "report", no_argument, NULL, REPORT },
		{ "format", required_argument, NULL, FORMAT },
		{ "calls", no_argument, NULL, CALLS },
		{ "callers", required_argument, NULL, CALLERS },
		{ "depth", required_argument, NULL, DEPTH },
		{ "stack", no_argument, NULL, STACK },
		{ "fold", no_argument, NULL, FOLD },
		{ "inlined", no_argument, NULL, INLINED },
		{ "source", no_argument, NULL, SOURCE },
		{ "asm", no_argument, NULL, ASM },
		FILTER_OPTIONS,
		TERMINAL_OPTIONS,
		{ 0 },
	};
	bool packets = false, report = false;
	int option;

	while ((option = cli_next_option(argc, argv, "i:", known)) != -1) {
		if (option == LAST)
			options->last = cli_count("--last", optarg);
		else if (option == SWITCHES)
			options->switches = true;
		else if (option == REGISTERS)
			options->registers = true;
		else if (option == PACKETS)
			packets = true;
		else if (option == REPORT)
			report = true;
		else if (option == FORMAT)
			options->format = show_format_parse(optarg);
		else if (option == CALLS)
			options->calls = true;
		else if (option == CALLERS)
			*callers = optarg;
		else if (option == DEPTH)
			options->depth = cli_limit("--depth", optarg);
		else if (option == STACK)
			options->stacks = true;
		else if (option == FOLD)
			options->fold = true;
		else if (option == INLINED)
			options->inlined = true;
		else if (option == SOURCE)
			options->source = true;
		else if (option == ASM)
			options->assembly = true;
		else if (!filter_option(&options->filter, option, optarg) &&
			 !terminal_option(option, optarg))
			input_option(input, option, optarg);
	}
	cli_expect_no_operand(argc, argv, "; a recording is named with -i");
	if (packets && (options->last || options->switches))
		cli_usage_error(
			"--packets counts the whole trace, and goes with neither --last nor --switches");
	if (*callers)
		check_callers(*callers, options, packets || report);
	if (report)
		check_report(options, packets);
	check_options(options, packets);
	if (*callers)
		return REQUEST_CALLERS;
	return report ? REQUEST_REPORT : packets ? REQUEST_PACKETS : REQUEST_ITEMS;
}

static bool options_fit_trace(const struct dstrace_trace *trace, const struct show_options *options)
{
	bool lists_code = options->source || options->assembly;

	if (options->calls || options->stacks ||
	    (lists_code && !dstrace_trace_info(trace)->branch_stacks))
		return input_require_branches(trace) && filter_check(&options->filter, trace);
	return filter_check(&options->filter, trace);
}

static int run(int argc, char **argv)
{
	struct show_options options = { .format = show_format_default() };
	struct input input = { 0 };
	struct callers_request callers = { .filter = &options.filter };
	enum request request = parse_options(argc, argv, &input, &options, &callers.function);
	struct dstrace_trace *trace;
	int status = EXIT_FAILURE;

	options.threaded = input_use_threads(&input);
	trace = input_open(&input, request != REQUEST_PACKETS);
	if (!trace)
		return EXIT_FAILURE;
	callers.last = options.last;
	callers.json = !options.format->for_people;
	if ((request == REQUEST_ITEMS || request == REQUEST_PACKETS ||
	     input_require_branches(trace)) &&
	    options_fit_trace(trace, &options)) {
		terminal_begin_output();
		progress_begin(STDOUT_FILENO);
		if (request == REQUEST_PACKETS)
			status = packets_print(trace, options.format);
		else if (request == REQUEST_CALLERS)
			status = callers_print(trace, &callers);
		else if (request == REQUEST_REPORT)
			status = report_print(trace, NULL, STDOUT_FILENO);
		else
			status = show_trace(trace, &options, STDOUT_FILENO);
	}
	dstrace_trace_close(trace);
	return status;
}

const struct command show_command = {
	.name = "show",
	.summary = "print the branches of a recording",
	.help = "Usage: dstrace show [INPUT] [--last N] [--calls] [OPTIONS] [--format text|raw|json]\n"
		"\n"
		"Prints a recording of dstrace, or of perf's intel_bts, intel_pt or samples, oldest first.\n"
		"A sample comes after the branches of its branch stack (LBR), if it has one.\n"
		"\n" INPUT_HELP
		"  --report           what 'dstrace run' prints: how it ended, and the last steps\n"
		"  --last N           only the last N branches of each thread, a thread at a time\n"
		"  --calls            a call tree instead, with --depth N only its first N levels\n"
		"  --callers FUNCTION instead, each distinct stack that called it, with its count\n"
		"  --stack            each thread's call stack at the end; branches only with --last\n"
		"  --fold             a loop's last round and its count, not every round\n"
		"  --source           also the source lines that ran\n"
		"  --asm              also the instructions that ran\n"
		"  --inlined          also the inlined calls at each end of a branch\n"
		"  --switches         also when and why each thread left a CPU and came back\n"
		"  --registers        also the registers of each sample\n"
		"  --packets          count the packets of Processor Trace instead\n"
		"  --format FORMAT    text (the default), raw (thread, from, to) or json\n" FILTER_HELP
			TERMINAL_HELP "\n"
		"Examples:\n"
		"  dstrace show --report\n"
		"  dstrace show --last 20 --source\n"
		"  dstrace show --calls --function main --depth 3\n"
		"  dstrace show -i perf.data --format raw | wc -l\n"
		"  dstrace show --raw-pt trace.pt --image ./server@0x555555554000\n"
		"  dstrace show --format json | jq -r '.items[].to.function' | sort | uniq -c\n",
	.run = run,
};
