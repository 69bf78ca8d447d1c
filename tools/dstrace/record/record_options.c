// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record_options.h"

#define DEFAULT_LAST 20
/* What run would like to keep, for the call stack and for folding loops. */
#define HISTORY		  20000
#define STACK_LINES	  16
#define DEFAULT_PERIOD_US 10000
#define MAX_PERIOD_MS	  60000

enum {
	LAST = 256,
	KERNEL,
	BUFFER,
	PERIOD,
	FORMAT,
	SWITCHES,
	RANGE,
	STOP_ON,
	PT_TERMS,
	MIN_LATENCY,
	REGISTERS,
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
	{ "stop-on", required_argument, NULL, STOP_ON },
	{ "pt", required_argument, NULL, PT_TERMS },
	{ "event", required_argument, NULL, 'e' },
	{ "count", required_argument, NULL, 'c' },
	{ "min-latency", required_argument, NULL, MIN_LATENCY },
	{ "registers", no_argument, NULL, REGISTERS },
	{ 0 },
};

static enum dstrace_trace_kind parse_backend(const char *name)
{
	if (!strcmp(name, "auto") || !strcmp(name, "emu"))
		return 0;
	if (!strcmp(name, dstrace_trace_kind_name(DSTRACE_TRACE_BTS)))
		return DSTRACE_TRACE_BTS;
	if (!strcmp(name, dstrace_trace_kind_name(DSTRACE_TRACE_PT)))
		return DSTRACE_TRACE_PT;
	if (!strcmp(name, dstrace_trace_kind_name(DSTRACE_TRACE_PEBS)))
		return DSTRACE_TRACE_PEBS;
	cli_usage_error("there is no backend '%s'; choose auto, bts, pt, pebs or emu", name);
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

static void parse_cpus(struct job *job, const char *list)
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

	job->cpu_count = 0;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (listed[cpu])
			job->cpus[job->cpu_count++] = cpu;
	}
	job->recorder.flags |= DSTRACE_TRACE_PER_CPU;
}

static uint64_t parse_at_most(const char *option, const char *text, uint64_t most)
{
	uint64_t value = cli_count(option, text);

	if (value > most)
		cli_usage_error("%s can be at most %" PRIu64 ", not '%s'", option, most, text);
	return value;
}

static void add_range(struct job *job, const char **list, size_t *count)
{
	if (job->recorder.range_count + job->recorder.stop_count == MAX_RANGES)
		cli_usage_error("--range and --stop-on can be given %d times in all", MAX_RANGES);
	list[(*count)++] = optarg;
}

static void parse_option(struct job *job, int option, bool recording)
{
	if (!recording && (option == 'p' || option == 'C' || option == PERIOD))
		cli_usage_error("-p, -C and --drain-period belong to 'dstrace record'");
	if (recording && (option == FORMAT || option == SWITCHES))
		cli_usage_error("--format and --switches belong to 'dstrace show'; "
				"a recording always has the switches");
	if (recording && option == REGISTERS)
		cli_usage_error(
			"--registers belongs to 'dstrace show'; a recording always has them");

	switch (option) {
	case 'b':
		job->recorder.kind = parse_backend(optarg);
		job->emulated = !strcmp(optarg, "emu");
		break;
	case 'o':
		job->to_stdout = !strcmp(optarg, "-");
		job->output = job->to_stdout ? NULL : optarg;
		break;
	case 'p':
		job->pid = parse_at_most("-p", optarg, INT_MAX);
		break;
	case 'C':
		parse_cpus(job, optarg);
		break;
	case LAST:
		job->recorder.last = cli_count("--last", optarg);
		job->show.lines = 0;
		break;
	case KERNEL:
		job->recorder.flags |= DSTRACE_TRACE_KERNEL;
		break;
	case BUFFER:
		job->recorder.buffer = cli_size("--buffer", optarg);
		break;
	case PERIOD:
		job->recorder.period_us =
			strcmp(optarg, "off") != 0
				? 1000 * parse_at_most("--drain-period", optarg, MAX_PERIOD_MS)
				: 0;
		break;
	case RANGE:
		add_range(job, job->ranges, &job->recorder.range_count);
		break;
	case STOP_ON:
		add_range(job, job->stops, &job->recorder.stop_count);
		break;
	case PT_TERMS:
		job->recorder.pt_terms = optarg;
		break;
	case 'e':
		job->recorder.event = optarg;
		break;
	case 'c':
		job->recorder.sample_period = cli_count("-c", optarg);
		break;
	case MIN_LATENCY:
		job->recorder.min_latency = parse_at_most("--min-latency", optarg, UINT16_MAX);
		break;
	case REGISTERS:
		job->show.registers = true;
		break;
	case FORMAT:
		job->show.format = cli_format(optarg);
		break;
	default:
		job->show.switches = true;
	}
}

/* The flight recorder reads its recording back, and a device would not return it. */
static const char *flight_output(const char *path)
{
	struct stat file, null;

	if (!path || stat(path, &file) || !S_ISCHR(file.st_mode))
		return path;
	if (stat("/dev/null", &null) || file.st_rdev != null.st_rdev)
		cli_usage_error("-o names a device; give a file, or '-' for standard output");
	return NULL;
}

void job_parse(struct job *job, int argc, char **argv, bool recording)
{
	int option;

	job->recorder = (struct dstrace_recorder_options){
		.size = sizeof(job->recorder),
		.flags = DSTRACE_TRACE_USER,
		.last = recording ? 0 : DEFAULT_LAST,
		.period_us = DEFAULT_PERIOD_US,
		.ranges = job->ranges,
		.stops = job->stops,
	};
	job->show.lines = DEFAULT_LAST;
	job->output = recording ? DEFAULT_RECORDING : NULL;
	while ((option = cli_next_option(argc, argv, "b:o:p:C:e:c:", known)) != -1)
		parse_option(job, option, recording);
	job->command = optind < argc ? argv + optind : NULL;
	if (!recording)
		job->output = flight_output(job->output);
	job->show.last = job->recorder.last;
	job->show.frames = STACK_LINES;
	if (!recording && job->show.format == FORMAT_TEXT)
		job->recorder.history = HISTORY;

	if (job->cpu_count) {
		job->recorder.only_pid = job->pid;
		job->pid = 0;
	}
	if (job->to_stdout && isatty(STDOUT_FILENO))
		cli_usage_error("a recording is binary; with -o -, redirect standard output");
	if (job->pid && job->command)
		cli_usage_error("-p does not go with a command");
	if (!job->command && !job->pid && !job->cpu_count)
		cli_usage_error(recording ? "name what to trace: -- COMMAND, -p PID or -C CPUS"
					  : "name the command to run, as in: dstrace run -- ls");
}
