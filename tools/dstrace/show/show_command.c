// SPDX-License-Identifier: GPL-2.0
/* dstrace show: its command line, and the counts of packets. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/input.h"
#include "common/progress.h"
#include "print/terminal.h"
#include "show.h"
#include "show_command.h"

struct packet_table {
	enum format format;
	size_t rows;
};

static void print_packet_count(void *context, const char *name, uint64_t count)
{
	struct packet_table *table = context;

	if (table->format == FORMAT_JSON)
		printf("%s\"%s\":%" PRIu64,
		       table->rows ? "," : "{\"version\":" JSON_VERSION ",\"packets\":{", name,
		       count);
	else if (table->format == FORMAT_RAW)
		printf("%s %" PRIu64 "\n", name, count);
	else if (count)
		printf("%-10s %12" PRIu64 "\n", name, count);
	table->rows++;
}

static int show_packets(struct dstrace_trace *trace, enum format format)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct packet_table table = { .format = format };
	int err = dstrace_trace_count_packets(trace, print_packet_count, &table, &error);

	if (!err && format == FORMAT_JSON)
		puts("}}");
	if (err || dstrace_trace_check(trace, &error)) {
		cli_message("%s", error.message);
		return EXIT_FAILURE;
	}
	return cli_flush_stdout();
}

static void check_options(const struct show_options *options, bool packets)
{
	bool details = options->fold || options->source || options->assembly;

	if (options->depth && !options->calls)
		cli_usage_error("--depth goes with --calls");
	if (packets && (options->calls || options->stacks || options->filter.tid_count ||
			!show_is_plain(options)))
		cli_usage_error(
			"--packets counts the whole trace, and takes no option but --format");
	if (options->calls && (details || options->stacks))
		cli_usage_error("--calls goes with none of --stack, --fold, --source and --asm");
	if (options->format == FORMAT_RAW &&
	    (options->calls || options->stacks || options->inlined))
		cli_usage_error("--calls, --stack and --inlined need --format text or json");
	if (options->format != FORMAT_TEXT && details)
		cli_usage_error("--fold, --source and --asm need --format text");
}

/* Returns whether packets are asked for. */
static bool parse_options(int argc, char **argv, struct input *input, struct show_options *options)
{
	enum {
		LAST = INPUT_OPTIONS_END,
		SWITCHES,
		REGISTERS,
		PACKETS,
		CALLS,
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
		{ "format", required_argument, NULL, FORMAT },
		{ "calls", no_argument, NULL, CALLS },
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
	bool packets = false;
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
		else if (option == FORMAT)
			options->format = cli_format(optarg);
		else if (option == CALLS)
			options->calls = true;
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
	check_options(options, packets);
	return packets;
}

static bool suits(const struct dstrace_trace *trace, const struct show_options *options)
{
	if (options->calls || options->stacks || options->source || options->assembly)
		return input_require_branches(trace) && filter_check(&options->filter, trace);
	return filter_check(&options->filter, trace);
}

static int run(int argc, char **argv)
{
	struct show_options options = { .format = FORMAT_TEXT };
	struct input input = { 0 };
	bool packets = parse_options(argc, argv, &input, &options);
	struct dstrace_trace *trace = input_open(&input, !packets);
	int status = EXIT_FAILURE;

	if (!trace)
		return EXIT_FAILURE;
	if (suits(trace, &options)) {
		terminal_begin_output();
		progress_begin(STDOUT_FILENO);
		status = packets ? show_packets(trace, options.format)
				 : show_trace(trace, &options, STDOUT_FILENO);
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
		"\n" INPUT_HELP
		"  --last N           only the last N branches of each thread, a thread at a time\n"
		"  --calls            a call tree instead, with --depth N only its first N levels\n"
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
		"  dstrace show --last 20 --source\n"
		"  dstrace show --calls --function main --depth 3\n"
		"  dstrace show -i perf.data --format raw | wc -l\n"
		"  dstrace show --raw-pt trace.pt --image ./server@0x555555554000\n"
		"  dstrace show --format json | jq -r '.items[].to.function' | sort | uniq -c\n",
	.run = run,
};
