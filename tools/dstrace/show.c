// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "input.h"
#include "output_format.h"
#include "show.h"

struct show {
	struct dstrace_trace *trace;
	const struct show_options *options;
	const struct output_format *format;
	struct dstrace_error error; /* the first */
	void *warnings;		    /* a tree of those given */
	struct printer printer;
};

static struct dstrace_error *first_error(struct show *show)
{
	return show->error.code ? NULL : &show->error;
}

static int compare_warnings(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* Decoding and naming miss the same files. */
static void warn(void *context, const char *message)
{
	struct show *show = context;
	char *copy;

	if (tfind(message, &show->warnings, compare_warnings))
		return;
	cli_message("%s", message);
	copy = strdup(message);
	if (copy && !tsearch(copy, &show->warnings, compare_warnings))
		free(copy);
}

static void print_item(struct show *show, const struct dstrace_item *item)
{
	struct printer *printer = &show->printer;
	struct thread_progress *progress = &printer->threads[item->thread->index];

	switch (item->type) {
	case DSTRACE_ITEM_BRANCHES:
		show->format->branches(printer, item);
		break;
	case DSTRACE_ITEM_GAP:
		if (item->cause)
			warn(show, item->cause);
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
	progress->begun = true;
	printer->previous = *item;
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

	if (show->printer.out.failure ||
	    dstrace_cursor_open(show->trace, &options, &cursor, first_error(show)))
		return;
	while (!show->printer.out.failure &&
	       dstrace_cursor_next(cursor, &item, first_error(show)) > 0)
		print_item(show, item);
	dstrace_cursor_close(cursor);
}

static void print_each_thread(struct show *show, bool final)
{
	const struct dstrace_thread *thread;
	pid_t final_tid = show->options->final_tid;

	for (size_t i = 0; (thread = dstrace_trace_thread(show->trace, i)); i++) {
		if (final == (final_tid && thread->tid == final_tid))
			print_items(show, thread);
	}
}

static void print_trace(struct show *show)
{
	if (show->format->begin)
		show->format->begin(&show->printer);
	if (show->options->last) {
		print_each_thread(show, false);
		print_each_thread(show, true);
	} else {
		print_items(show, NULL);
	}
	dstrace_trace_check(show->trace, first_error(show));
	if (show->format->end)
		show->format->end(&show->printer, !show->error.code);
	output_flush(&show->printer.out);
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
	const struct dstrace_symbols_options naming = { sizeof(naming), warn, show };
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
	if (!dstrace_symbols_open(trace, &naming, &show->printer.labels.symbols, &show->error))
		print_trace(show);
	status = report(show);
	labels_free(&show->printer.labels);
	dstrace_symbols_close(show->printer.labels.symbols);
	tdestroy(show->warnings, free);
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
		printf("%c\"%s\":%" PRIu64, table->rows ? ',' : '{', name, count);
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
		puts("}");
	if (err || dstrace_trace_check(trace, &error)) {
		cli_message("%s", error.message);
		return EXIT_FAILURE;
	}
	return cli_flush_stdout();
}

/* Returns whether packets are asked for. */
static bool parse_options(int argc, char **argv, struct input *input, struct show_options *options)
{
	enum {
		LAST = INPUT_OPTIONS_END,
		SWITCHES,
		REGISTERS,
		PACKETS,
		FORMAT
	};
	static const struct option known[] = {
		INPUT_OPTIONS,
		{ "last", required_argument, NULL, LAST },
		{ "switches", no_argument, NULL, SWITCHES },
		{ "registers", no_argument, NULL, REGISTERS },
		{ "packets", no_argument, NULL, PACKETS },
		{ "format", required_argument, NULL, FORMAT },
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
		else
			input_option(input, option, optarg);
	}
	if (optind < argc)
		cli_usage_error("unexpected argument '%s'; a recording is named with -i",
				argv[optind]);
	if (packets && (options->last || options->switches))
		cli_usage_error(
			"--packets counts the whole trace, and goes with neither --last nor --switches");
	return packets;
}

static int run(int argc, char **argv)
{
	struct show_options options = { .format = FORMAT_TEXT };
	struct input input = { 0 };
	bool packets = parse_options(argc, argv, &input, &options);
	struct dstrace_trace *trace = input_open(&input, !packets);
	int status;

	if (!trace)
		return EXIT_FAILURE;
	/* A reader that has seen enough, such as head, should not fail the pipeline. */
	(void)signal(SIGPIPE, SIG_IGN);
	status = packets ? show_packets(trace, options.format)
			 : show_trace(trace, &options, STDOUT_FILENO);
	dstrace_trace_close(trace);
	return status;
}

const struct command show_command = {
	.name = "show",
	.summary = "print the branches of a recording",
	.help = "Usage: dstrace show [INPUT] [--last N] [--switches] [--packets] [--format text|raw|json]\n"
		"\n"
		"Prints a recording of dstrace, or of perf's intel_bts, intel_pt or samples, oldest first.\n"
		"\n" INPUT_HELP
		"  --last N           only the last N branches of each thread, a thread at a time\n"
		"  --switches         also when and why each thread left a CPU and came back\n"
		"  --registers        also the registers of each sample\n"
		"  --packets          count the packets of Processor Trace instead\n"
		"  --format FORMAT    text (the default), raw (thread, from, to) or json\n"
		"\n"
		"Examples:\n"
		"  dstrace show --last 20\n"
		"  dstrace show -i perf.data --format raw | wc -l\n"
		"  dstrace show --raw-pt trace.pt --image ./server@0x555555554000\n"
		"  dstrace show --format json | jq -r '.items[].to.function' | sort | uniq -c\n",
	.run = run,
};
