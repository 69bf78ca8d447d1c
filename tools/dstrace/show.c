// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "input.h"
#include "show_parts.h"
#include "source_files.h"

const struct dstrace_inlined *printer_inlined(struct printer *printer,
					      const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = NULL;

	if (!location || dstrace_symbols_inlined(printer->labels.symbols, location, &call, NULL))
		printer->out.failure = ENOMEM;
	return call;
}

void show_printed(struct show *show, const struct dstrace_item *item)
{
	show->printer.threads[item->thread->index].begun = true;
	show->printer.previous = *item;
}

void show_item(struct show *show, const struct dstrace_item *item)
{
	struct printer *printer = &show->printer;
	struct thread_progress *progress = &printer->threads[item->thread->index];

	switch (item->type) {
	case DSTRACE_ITEM_BRANCHES:
		show->format->branches(printer, item);
		break;
	case DSTRACE_ITEM_GAP:
		if (item->cause)
			cli_warn_once(NULL, item->cause);
		show->format->gap(printer, item);
		progress->switched = 0;
		break;
	case DSTRACE_ITEM_SWITCH:
		show->format->sched(printer, item);
		progress->switched = item->time;
		break;
	case DSTRACE_ITEM_PTWRITE:
		if (show->format->ptwrite)
			show->format->ptwrite(printer, item);
		break;
	case DSTRACE_ITEM_SAMPLES:
		show->format->samples(printer, item);
		break;
	}
	show_printed(show, item);
}

static bool is_plain(const struct show_options *options)
{
	return !options->fold && !options->source && !options->assembly && !options->inlined &&
	       !filter_has_places(&options->filter);
}

static void sift_branches(struct show *show, const struct dstrace_item *item)
{
	uint64_t *landed = &show->printer.threads[item->thread->index].landed;

	for (size_t i = 0; i < item->count; *landed = item->branches[i++].to) {
		const struct dstrace_branch *branch = &item->branches[i];

		if (!filter_branch(&show->filter, show->walk.symbols, item->space, branch))
			show->filtered = true;
		else if (show->options->fold)
			fold_add(show, item, branch, *landed);
		else
			show_branch(show, item, branch, *landed);
	}
}

static void sift_samples(struct show *show, const struct dstrace_item *item)
{
	struct dstrace_item single = *item;

	single.count = 1;
	for (; single.samples < item->samples + item->count; single.samples++) {
		const struct dstrace_branch at = { single.samples->ip, single.samples->ip, 0 };

		if (filter_branch(&show->filter, show->walk.symbols, item->space, &at))
			show_item(show, &single);
		else
			show->filtered = true;
	}
}

static void take_item(struct show *show, const struct dstrace_item *item)
{
	bool sifts = !is_plain(show->options);

	if (item->type == DSTRACE_ITEM_GAP)
		show->printer.threads[item->thread->index].landed = 0;
	if (!filter_thread(&show->filter, item->thread))
		show->filtered = true;
	else if (sifts && item->type == DSTRACE_ITEM_BRANCHES)
		sift_branches(show, item);
	else if (sifts && item->type == DSTRACE_ITEM_SAMPLES)
		sift_samples(show, item);
	else if (show->options->fold)
		fold_add(show, item, NULL, 0);
	else
		show_item(show, item);
}

/* Of one thread, or of all if @thread is NULL. */
static void print_items(struct show *show, const struct dstrace_thread *thread)
{
	struct dstrace_cursor_options options = {
		.size = sizeof(options),
		.thread = thread,
		.last = show->options->last,
		.switches = show->options->switches,
		.untimed = show->options->format == FORMAT_RAW,
	};
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	if (show->options->calls) {
		show_tree(show, &options);
		return;
	}
	if (show->printer.out.failure ||
	    dstrace_cursor_open(show->trace, &options, &cursor, show_first_error(show)))
		return;
	while (!show->printer.out.failure &&
	       dstrace_cursor_next(cursor, &item, show_first_error(show)) > 0) {
		progress_update(cursor);
		take_item(show, item);
	}
	fold_flush(show);
	dstrace_cursor_close(cursor);
}

static void print_thread(struct show *show, const struct dstrace_thread *thread, bool final)
{
	const struct show_options *options = show->options;

	if (options->stacks || (final && options->final_stack))
		show_stack(show, thread, final ? options->final_ip : 0);
	if (options->last || options->calls)
		print_items(show, thread);
}

static void print_each_thread(struct show *show, bool final)
{
	const struct dstrace_thread *thread;
	pid_t final_tid = show->options->final_tid;

	for (size_t i = 0; (thread = dstrace_trace_thread(show->trace, i)); i++) {
		if (final == (final_tid && thread->tid == final_tid) &&
		    filter_thread(&show->filter, thread))
			print_thread(show, thread, final);
	}
}

static void print_trace(struct show *show)
{
	if (show->format->begin)
		show->format->begin(&show->printer);
	if (show->options->last || show->options->calls || show->options->stacks) {
		print_each_thread(show, false);
		print_each_thread(show, true);
	} else {
		print_items(show, NULL);
	}
	dstrace_trace_check(show->trace, show_first_error(show));
	if (show->format->end)
		show->format->end(&show->printer, !show->error.code);
	progress_clear();
	output_flush(&show->printer.out);
	if (show->options->calls && show->walk.too_deep)
		cli_message("calls more than %d deep are counted as part of their callers",
			    DSTRACE_CALLS_MAX_DEPTH);
}

static int report(const struct show *show)
{
	int failure = show->printer.out.failure;

	if (failure == EPIPE)
		return EXIT_SUCCESS;
	if (failure)
		cli_message("cannot write the output: %s", strerror(failure));
	else if (show->error.code)
		cli_message("%s", show->error.message);
	else if (!show->printer.previous.thread && show->filtered)
		cli_message(
			"nothing in the trace matches; a part of a name needs wildcards, as in '*part*'");
	else if (!show->printer.previous.thread)
		cli_message("no %s were recorded",
			    dstrace_trace_info(show->trace)->kind == DSTRACE_TRACE_PEBS
				    ? "samples"
				    : "branches");
	return failure || show->error.code ? EXIT_FAILURE : EXIT_SUCCESS;
}

int show_trace(struct dstrace_trace *trace, const struct show_options *options, int fd)
{
	static const struct output_format *const formats[] = {
		[FORMAT_TEXT] = &text_format,
		[FORMAT_RAW] = &raw_format,
		[FORMAT_JSON] = &json_format,
	};
	struct thread_progress *threads =
		calloc(dstrace_trace_info(trace)->threads + 1, sizeof(*threads));
	struct show *show = calloc(1, sizeof(*show));
	const struct dstrace_symbols_options naming = { sizeof(naming), cli_warn_once, NULL };
	int status = EXIT_FAILURE;

	if (!threads || !show) {
		cli_message("out of memory");
		goto out_free;
	}
	show->trace = trace;
	show->options = options;
	show->format = formats[options->format];
	show->error.size = sizeof(show->error);
	show->printer.trace = trace;
	show->printer.threads = threads;
	show->printer.registers = options->registers;
	show->printer.labels.write = show->format->label;
	show->printer.out.fd = fd;
	show->printer.palette = terminal_palette(fd);
	show->printer.inlined = options->inlined;
	show->filter = options->filter;
	show->walk =
		(struct walk){ .trace = trace, .filter = &show->filter, .out = &show->printer.out };
	if (!dstrace_symbols_open(trace, &naming, &show->walk.symbols, &show->error) &&
	    !dstrace_calls_open(show->walk.symbols, &show->walk.calls, &show->error)) {
		show->printer.labels.symbols = show->walk.symbols;
		print_trace(show);
	}
	status = report(show);
	free(show->fold);
	source_files_free(show->sources);
	filter_free(&show->filter);
	labels_free(&show->printer.labels);
	walk_close(&show->walk);
	dstrace_symbols_close(show->walk.symbols);
out_free:
	free(show);
	free(threads);
	return status;
}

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
	if (packets &&
	    (options->calls || options->stacks || options->filter.tid_count || !is_plain(options)))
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
	if (optind < argc)
		cli_usage_error("unexpected argument '%s'; a recording is named with -i",
				argv[optind]);
	if (packets && (options->last || options->switches))
		cli_usage_error(
			"--packets counts the whole trace, and goes with neither --last nor --switches");
	check_options(options, packets);
	return packets;
}

static bool suits(const struct dstrace_trace *trace, const struct show_options *options)
{
	if (options->calls || options->stacks || options->source || options->assembly)
		return walk_has_branches(trace) && filter_check(&options->filter, trace);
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
