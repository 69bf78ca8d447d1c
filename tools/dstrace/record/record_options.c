// SPDX-License-Identifier: GPL-2.0
/* Parses and checks the options of dstrace run and dstrace record. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file_watcher.h"
#include "record_options.h"
#include "show/show_format.h"

#define DEFAULT_LAST 20
/* Branches of each thread that run keeps if it can, for the call stack and for folding loops. */
#define HISTORY 20000
/*
 * The report must see past the unwinder or a panic, to the program's own steps. The hardware's
 * rings are locked in memory, while those of emulation cost only what is written to them.
 */
#define REPORT_HISTORY	  80000
#define EMULATED_HISTORY  500000
#define STACK_LINES	  16
#define DEFAULT_PERIOD_US 10000
#define MAX_PERIOD_MS	  60000
#define MAX_TIMEOUT_S	  1e9
/* How long run -p watches, which is enough to see a loop. */
#define GLANCE_MS 250

enum {
	LAST = 256,
	KERNEL,
	BUFFER,
	PERIOD,
	FORMAT,
	SWITCHES,
	RANGE,
	START_ON,
	STOP_ON,
	PT_TERMS,
	MIN_LATENCY,
	REGISTERS,
	MAX_SIZE,
	TIMEOUT,
	UNTIL_FAIL,
};

static const struct option known[] = {
	{ "backend", required_argument, NULL, 'b' },
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "last", required_argument, NULL, LAST },
	{ "kernel", no_argument, NULL, KERNEL },
	{ "buffer", required_argument, NULL, BUFFER },
	{ "drain-period", required_argument, NULL, PERIOD },
	{ "format", required_argument, NULL, FORMAT },
	{ "switches", no_argument, NULL, SWITCHES },
	{ "range", required_argument, NULL, RANGE },
	{ "start-on", required_argument, NULL, START_ON },
	{ "stop-on", required_argument, NULL, STOP_ON },
	{ "pt", required_argument, NULL, PT_TERMS },
	{ "event", required_argument, NULL, 'e' },
	{ "count", required_argument, NULL, 'c' },
	{ "min-latency", required_argument, NULL, MIN_LATENCY },
	{ "registers", no_argument, NULL, REGISTERS },
	{ "max-size", required_argument, NULL, MAX_SIZE },
	{ "timeout", required_argument, NULL, TIMEOUT },
	{ "until-fail", required_argument, NULL, UNTIL_FAIL },
	{ "compress", no_argument, NULL, 'z' },
	{ 0 },
};

/* 0 leaves the choice to the library. */
static enum dstrace_trace_kind parse_backend(const char *name)
{
	const struct dstrace_kind_info *backend;
	struct cli_choices names = { 0 };

	if (!strcmp(name, "auto") || !strcmp(name, "emu"))
		return 0;
	cli_add_choice(&names, "auto");
	for (int kind = 1; (backend = dstrace_kind_info(kind)); kind++) {
		if (!strcmp(name, backend->name))
			return kind;
		cli_add_choice(&names, backend->name);
	}
	cli_add_choice(&names, "emu");
	cli_usage_error("there is no backend '%s'; choose %s", name, names.text);
}

static long parse_cpu(const char **text, const char *list)
{
	char *end;
	long cpu = strtol(*text, &end, 10);

	if (!isdigit((unsigned char)**text) || cpu >= MAX_CPUS)
		cli_usage_error("-C takes CPUs below %d, such as 0 or 0-3,8, not '%s'", MAX_CPUS,
				list);
	*text = end;
	return cpu;
}

static void parse_cpus(struct record_options *options, const char *list)
{
	bool listed[MAX_CPUS] = {};
	const char *text = list;

	do {
		long first = parse_cpu(&text, list), last = first;

		if (*text == '-') {
			text++;
			last = parse_cpu(&text, list);
		}
		if (last < first || (*text && *text != ','))
			cli_usage_error("-C takes a list such as 0 or 0-3,8, not '%s'", list);
		while (first <= last)
			listed[first++] = true;
	} while (*text++);

	options->cpu_count = 0;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (listed[cpu])
			options->cpus[options->cpu_count++] = cpu;
	}
	options->recorder.flags |= DSTRACE_TRACE_PER_CPU;
}

static int64_t parse_timeout(const char *text)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 }, { "ms", 0.001 }, { "s", 1 }, { "m", 60 }, { "h", 3600 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; i < sizeof(units) / sizeof(units[0]); i++) {
		double seconds = number * units[i].seconds;

		if (!strcmp(unit, units[i].name) && seconds >= 0.001 && seconds <= MAX_TIMEOUT_S)
			return (int64_t)(seconds * 1000 + 0.5);
	}
	cli_usage_error(
		"--timeout takes a time of 1 ms or more, such as 10, 0.5, 200ms or 5m, not '%s'",
		text);
}

static void add_range(struct record_options *options, const char **list, size_t *count)
{
	if (options->recorder.range_count + options->recorder.stop_count == MAX_RANGES)
		cli_usage_error("--range and --stop-on can be given %d times in all", MAX_RANGES);
	list[(*count)++] = optarg;
}

static void parse_option(struct record_options *options, int option, bool is_record)
{
	if (!is_record && (option == 'C' || option == PERIOD))
		cli_usage_error("-C and --drain-period belong to 'dstrace record'");
	if (is_record && (option == FORMAT || option == SWITCHES))
		cli_usage_error("--format and --switches belong to 'dstrace show'; "
				"a recording always has the switches");
	if (is_record && option == REGISTERS)
		cli_usage_error(
			"--registers belongs to 'dstrace show'; a recording always has them");
	if (is_record && option == UNTIL_FAIL)
		cli_usage_error("--until-fail belongs to 'dstrace run'");

	switch (option) {
	case 'b':
		options->recorder.kind = parse_backend(optarg);
		options->emulated = !strcmp(optarg, "emu");
		break;
	case 'o':
		options->to_stdout = !strcmp(optarg, "-");
		options->output = options->to_stdout ? NULL : optarg;
		break;
	case 'z':
		options->compress = true;
		break;
	case MAX_SIZE:
		options->max_size = cli_size("--max-size", optarg);
		break;
	case TIMEOUT:
		options->timeout_ms = parse_timeout(optarg);
		break;
	case UNTIL_FAIL:
		options->until_fail = cli_count("--until-fail", optarg);
		break;
	case 'p':
		options->pid = cli_count_up_to("-p", optarg, INT_MAX);
		break;
	case 'C':
		parse_cpus(options, optarg);
		break;
	case LAST:
		options->recorder.last = cli_count("--last", optarg);
		options->show.lines = 0;
		break;
	case KERNEL:
		options->recorder.flags |= DSTRACE_TRACE_KERNEL;
		break;
	case BUFFER:
		options->recorder.buffer = cli_size("--buffer", optarg);
		break;
	case PERIOD:
		options->recorder.period_us =
			strcmp(optarg, "off") != 0
				? 1000 * cli_count_up_to("--drain-period", optarg, MAX_PERIOD_MS)
				: 0;
		break;
	case RANGE:
		add_range(options, options->ranges, &options->recorder.range_count);
		break;
	case START_ON:
		if (options->recorder.start)
			cli_usage_error("--start-on can be given only once");
		options->recorder.start = optarg;
		break;
	case STOP_ON:
		add_range(options, options->stops, &options->recorder.stop_count);
		break;
	case PT_TERMS:
		options->recorder.pt_terms = optarg;
		break;
	case 'e':
		options->recorder.event = optarg;
		break;
	case 'c':
		options->recorder.sample_period = cli_count("-c", optarg);
		break;
	case MIN_LATENCY:
		options->recorder.min_latency =
			cli_count_up_to("--min-latency", optarg, UINT16_MAX);
		break;
	case REGISTERS:
		options->show.registers = true;
		break;
	case FORMAT:
		options->show.format = show_format_parse(optarg);
		break;
	default:
		options->show.switches = true;
	}
}

/* run reads its recording back, which a device does not allow. /dev/null means no file. */
static const char *flight_output(const char *path)
{
	struct stat file, null;

	if (!path || stat(path, &file) || !S_ISCHR(file.st_mode))
		return path;
	if (stat("/dev/null", &null) || file.st_rdev != null.st_rdev)
		cli_usage_error("-o names a device; give a file, or '-' for standard output");
	return NULL;
}

static void choose_history(struct record_options *options)
{
	const struct show_options *show = &options->show;

	options->wants_report = show->lines && !show->switches && !show->registers &&
				!options->recorder.range_count &&
				!(options->recorder.flags & DSTRACE_TRACE_KERNEL);
	options->recorder.history = options->wants_report ? REPORT_HISTORY : HISTORY;
	options->emulated_history = options->wants_report ? EMULATED_HISTORY : 0;
}

void record_options_parse(struct record_options *options, int argc, char **argv, bool is_record)
{
	int option;

	options->recorder = (struct dstrace_recorder_options){
		.size = sizeof(options->recorder),
		.flags = DSTRACE_TRACE_USER,
		.last = is_record ? 0 : DEFAULT_LAST,
		.period_us = DEFAULT_PERIOD_US,
		.ranges = options->ranges,
		.stops = options->stops,
		.watcher = &file_watcher,
	};
	options->show.format = show_format_default();
	options->show.lines = DEFAULT_LAST;
	options->output = is_record ? DEFAULT_RECORDING : NULL;
	while ((option = cli_next_option(argc, argv, "b:o:p:C:e:c:z", known)) != -1)
		parse_option(options, option, is_record);
	options->command = optind < argc ? argv + optind : NULL;
	if (!is_record)
		options->output = flight_output(options->output);
	options->show.last = options->recorder.last;
	options->show.frames = STACK_LINES;
	if (!is_record && options->show.format->for_people)
		choose_history(options);
	if (!is_record && options->pid && !options->timeout_ms)
		options->timeout_ms = GLANCE_MS;

	if (options->cpu_count) {
		options->recorder.only_pid = options->pid;
		options->pid = 0;
	}
	if (options->until_fail && (options->pid || options->to_stdout || options->recorder.event ||
				    options->recorder.kind == DSTRACE_TRACE_PEBS))
		cli_usage_error(
			"--until-fail compares the branches of two runs of a command, so it goes with none of -p, -o - and sampling");
	if (options->to_stdout && isatty(STDOUT_FILENO))
		cli_usage_error("a recording is binary; with -o -, redirect standard output");
	if (options->pid && options->command)
		cli_usage_error("-p does not go with a command");
	if (!options->command && !options->pid && !options->cpu_count)
		cli_usage_error(
			is_record
				? "name what to trace: -- COMMAND, -p PID or -C CPUS"
				: "name the command to run, as in: dstrace run -- ls; or give -p PID");
}
