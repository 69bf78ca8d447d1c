// SPDX-License-Identifier: GPL-2.0
/* dstrace hist: its options, and counting a recording or a running command. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/input.h"
#include "common/progress.h"
#include "hist.h"
#include "hist_print.h"
#include "hist_table.h"
#include "print/terminal.h"
#include "record/record.h"

#define DEFAULT_TOP 20

/* On a full screen: the heading, the count of the rest, and the cursor. */
#define SPARE_LINES 3

#define CLEAR_SCREEN "\033[H\033[J"

struct hist_request {
	struct input input;
	struct filter filter;
	enum hist_key by;
	bool branch_stack;
	bool json;
	size_t top;
	bool refreshed;
	struct output out;

	/* For a live command: a command line of dstrace record. */
	char **words;
	int word_count;
};

static enum hist_key parse_key(const char *name)
{
	for (enum hist_key key = 0; key < HIST_KEYS; key++) {
		if (!strcmp(name, hist_key_names[key]))
			return key;
	}
	cli_usage_error("--by takes function, edge, line, addr or data, not '%s'", name);
}

static void add_record_word(struct hist_request *request, char *option, char *argument)
{
	request->words[request->word_count++] = option;
	if (argument)
		request->words[request->word_count++] = argument;
}

enum {
	BY = INPUT_OPTIONS_END,
	BRANCH_STACK,
	TOP,
	FORMAT,
	KERNEL,
	MIN_LATENCY,
};

static void take_option(struct hist_request *request, int option)
{
	if (option == BY)
		request->by = parse_key(optarg);
	else if (option == BRANCH_STACK)
		request->branch_stack = true;
	else if (option == TOP)
		request->top = strcmp(optarg, "all") != 0 ? cli_limit("--top", optarg) : SIZE_MAX;
	else if (option == FORMAT)
		request->json = cli_format_is_json(optarg);
	else if (option == 'b')
		add_record_word(request, "-b", optarg);
	else if (option == 'e')
		add_record_word(request, "-e", optarg);
	else if (option == 'c')
		add_record_word(request, "-c", optarg);
	else if (option == MIN_LATENCY)
		add_record_word(request, "--min-latency", optarg);
	else if (option == KERNEL)
		add_record_word(request, "--kernel", NULL);
	else if (!filter_option(&request->filter, option, optarg) &&
		 !terminal_option(option, optarg))
		input_option(&request->input, option, optarg);
}

static void parse_options(int argc, char **argv, struct hist_request *request)
{
	static const struct option known[] = {
		INPUT_OPTIONS,
		FILTER_OPTIONS,
		TERMINAL_OPTIONS,
		{ "by", required_argument, NULL, BY },
		{ "branch-stack", no_argument, NULL, BRANCH_STACK },
		{ "top", required_argument, NULL, TOP },
		{ "format", required_argument, NULL, FORMAT },
		{ "backend", required_argument, NULL, 'b' },
		{ "event", required_argument, NULL, 'e' },
		{ "count", required_argument, NULL, 'c' },
		{ "min-latency", required_argument, NULL, MIN_LATENCY },
		{ "kernel", no_argument, NULL, KERNEL },
		{ 0 },
	};
	const struct input *input = &request->input;
	int option;

	add_record_word(request, argv[0], NULL);
	while ((option = cli_next_option(argc, argv, "i:b:e:c:", known)) != -1)
		take_option(request, option);
	if (!request->top)
		request->top = request->json ? SIZE_MAX : DEFAULT_TOP;
	if (optind == argc && request->word_count > 1)
		cli_usage_error("%s goes with a command, as in: dstrace hist -- ls",
				request->words[1]);
	if (optind < argc && strcmp(argv[optind - 1], "--") != 0)
		cli_usage_error(
			"unexpected argument '%s'; a recording is named with -i, and a command after --",
			argv[optind]);
	if (optind < argc &&
	    (input->recording || input->raw_path || input->images || input->samples))
		cli_usage_error("name a recording or a command, not both");
	if (request->branch_stack && (optind < argc || request->by == BY_DATA))
		cli_usage_error(
			"--branch-stack counts the branches in a file of 'perf record -b', and goes with neither a command nor --by data");
}

/* The kinds of branch stack to count, or 0. Call stacks are never added to a history. */
static uint64_t choose_stacks(const struct hist_request *request, const struct dstrace_trace *trace)
{
	uint64_t kinds = dstrace_trace_info(trace)->branch_stacks;

	if (!request->branch_stack &&
	    !(request->by == BY_EDGE && input_backend(trace)->has_samples))
		return 0;
	return (kinds & ~(uint64_t)DSTRACE_BRANCH_STACK_CALLS) ?: kinds;
}

/* Why the trace cannot be counted so; or NULL. */
static const char *find_misfit(const struct hist_request *request,
			       const struct dstrace_trace *trace)
{
	bool samples = input_backend(trace)->has_samples;

	if (choose_stacks(request, trace))
		return NULL;
	if (request->branch_stack)
		return "this trace has no branch stacks; leave out --branch-stack, or record with 'perf record -b'";
	if (samples && request->by == BY_EDGE)
		return "these samples have no edges; choose --by function, line, addr or data, or record with 'perf record -b'";
	if (!samples && request->by == BY_DATA)
		return "branches have no data addresses; record with -b pebs -e loads";
	return NULL;
}

static void explain_counts(const struct hist_table *table, struct dstrace_trace *trace)
{
	if (table->branch_stacks &&
	    table->branch_stacks != dstrace_trace_info(trace)->branch_stacks)
		cli_message(
			"some samples have call stacks, which are no history and are not counted");
	if (table->overwritten)
		cli_message("this is a flight recording: only the end of the run is counted");
	if (table->total)
		return;
	if (table->filter.tid_count || filter_has_patterns(&table->filter))
		cli_message("nothing passes the filters");
	else if (table->by == BY_DATA)
		cli_message("no sample has a data address; record with -e loads or -e stores");
	else if (table->branch_stacks)
		cli_message("the branch stacks of the samples have no entries");
	else
		input_explain_nothing(trace, table->gaps);
}

static bool print_result(void *context, struct dstrace_trace *trace)
{
	struct hist_request *request = context;
	struct hist_table table = { .by = request->by, .filter = request->filter };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	const char *misfit = find_misfit(request, trace);
	bool printed = false;
	int err;

	if (misfit) {
		cli_message("%s", misfit);
		return false;
	}
	table.branch_stacks = choose_stacks(request, trace);
	if (!filter_check(&request->filter, trace))
		return false;
	progress_begin(-1);
	err = input_set_decoding(&request->input, trace, &error)
		      ?: hist_table_fill(&table, trace, &error) ?: dstrace_trace_check(trace, &error);
	progress_clear();
	if (!err || err == -EBADMSG) {
		if (request->refreshed)
			output_printf(&request->out, CLEAR_SCREEN);
		if (request->json)
			hist_print_json(&table, request->top, !err, &request->out);
		else
			hist_print_text(&table, request->top, !err, &request->out);
		printed = output_finish(&request->out);
	}
	if (err)
		cli_message("%s", error.message);
	else
		explain_counts(&table, trace);
	hist_table_free(&table);
	return printed && !err;
}

/* Redraws the counts so far. Failures are not reported: print_result() meets them again. */
static void refresh(void *context, struct dstrace_trace *trace)
{
	struct hist_request *request = context;
	struct hist_table table = { .by = request->by, .filter = request->filter, .quiet = true };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	size_t top = request->top;
	struct winsize screen;

	if (find_misfit(request, trace) || input_set_decoding(&request->input, trace, &error))
		return;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) && screen.ws_row > SPARE_LINES &&
	    top > (size_t)screen.ws_row - SPARE_LINES)
		top = screen.ws_row - SPARE_LINES;
	hist_table_fill(&table, trace, &error);
	output_printf(&request->out, CLEAR_SCREEN);
	hist_print_text(&table, top, true, &request->out);
	output_flush(&request->out);
	request->refreshed = true;
	hist_table_free(&table);
}

static int run_live(struct hist_request *request, char **command)
{
	struct trace_consumer consumer = { .finish = print_result, .context = request };

	if (!request->json && isatty(STDOUT_FILENO))
		consumer.preview = refresh;
	add_record_word(request, "--", NULL);
	while (*command)
		add_record_word(request, *command++, NULL);
	optind = 1;
	return record_for_consumer(request->word_count, request->words, &consumer);
}

static int run_recorded(struct hist_request *request)
{
	struct dstrace_trace *trace = input_open(&request->input, true);
	bool printed;

	if (!trace)
		return EXIT_FAILURE;
	terminal_begin_output();
	printed = print_result(request, trace);
	dstrace_trace_close(trace);
	return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
	static struct hist_request request;
	int status;

	request.out.fd = STDOUT_FILENO;
	/* A word such as -bpt is passed on as two. */
	request.words = calloc(2 * (size_t)argc + 1, sizeof(char *));
	if (!request.words) {
		cli_message("out of memory");
		return EXIT_FAILURE;
	}
	parse_options(argc, argv, &request);
	status = optind < argc ? run_live(&request, argv + optind) : run_recorded(&request);
	free(request.words);
	return status;
}

const struct command hist_command = {
	.name = "hist",
	.summary = "count branches or samples by function, edge, line or address",
	.help = "Usage: dstrace hist [OPTIONS] [INPUT | -- COMMAND [ARGUMENT...]]\n"
		"\n"
		"Counts the taken branches of a recording, each where it starts, or its samples.\n"
		"With COMMAND it records that, and on a terminal shows the counts as they grow.\n"
		"\n"
		"  --by KEY           function (the default), edge, line, addr, or data for the\n"
		"                     address that a sampled load or store used\n"
		"  --branch-stack     count the branches (LBR) in the samples of 'perf record -b',\n"
		"                     and not the samples; --by edge does so by itself\n"
		"  --top N|all        how many rows (default 20, and all in JSON)\n"
		"  --format FORMAT    text (the default) or json\n" INPUT_HELP FILTER_HELP
			TERMINAL_HELP "  -b, -e, -c, --min-latency, --kernel\n"
		"                     with COMMAND: as for 'dstrace record'\n"
		"\n"
		"Examples:\n"
		"  dstrace hist --by edge --top 10\n"
		"  dstrace hist -i perf.data --by line --function 'parse_*'\n"
		"  dstrace hist -- gzip -k big.tar\n",
	.run = run,
};
