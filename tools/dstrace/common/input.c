// SPDX-License-Identifier: GPL-2.0
/* Parses the options that name a trace, opens it, and tells what it holds. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dstrace/files.h>

#include "file_watcher.h"
#include "input.h"

/* Moves @text past the number. */
static bool take_number(char **text, int base, uint64_t most, uint64_t *number)
{
	const char *start = *text;

	errno = 0;
	*number = strtoull(start, text, base);
	return isxdigit((unsigned char)*start) && *text != start && !errno && *number <= most;
}

/* Takes ":FROM" or ":FROM-TO" off the end of @path, unless a file has that name. */
static void take_part(char *path, struct dstrace_image_part *part)
{
	char *colon = strrchr(path, ':'), *text;
	uint64_t from, to;

	if (!colon || !access(path, F_OK))
		return;
	text = colon + 1;
	if (!take_number(&text, 16, UINT64_MAX, &from) || (*text && *text != '-'))
		return;
	if (*text++) {
		if (!take_number(&text, 16, UINT64_MAX, &to) || *text || to <= from)
			cli_usage_error(
				"--image %s is no file, and a part is FILE:FROM-TO, in hexadecimal and with FROM below TO",
				path);
		part->size = to - from;
	}
	part->offset = from;
	part->flags |= DSTRACE_IMAGE_PART;
	*colon = '\0';
}

static void add_image(struct input *input, char *argument)
{
	struct dstrace_image image = { .path = argument };
	struct dstrace_image_part part = { 0 };
	size_t count = input->raw.image_count++;
	char *at = strrchr(argument, '@');

	/* A path may have an @ of its own. */
	if (at && access(argument, F_OK)) {
		char *text = at + 1;

		if (!take_number(&text, 16, UINT64_MAX, &image.base) || *text)
			cli_usage_error(
				"--image %s is no file, and no hexadecimal base follows its @",
				argument);
		*at = '\0';
		part.flags = DSTRACE_IMAGE_HAS_BASE;
	}
	take_part(argument, &part);
	input->images = reallocarray(input->images, count + 1, sizeof(image));
	input->parts = reallocarray(input->parts, count + 1, sizeof(part));
	if (!input->images || !input->parts) {
		cli_message("out of memory");
		exit(EXIT_FAILURE);
	}
	input->images[count] = image;
	input->parts[count] = part;
}

static void set_cpu(struct dstrace_raw_pt *raw, char *argument)
{
	uint64_t family, model, stepping = 0;
	char *text = argument;
	bool good = take_number(&text, 0, UINT8_MAX, &family) && *text++ == '/' &&
		    take_number(&text, 0, UINT8_MAX, &model);

	if (good && *text == '/') {
		text++;
		good = take_number(&text, 0, UINT8_MAX, &stepping);
	}
	if (!good || *text || !family)
		cli_usage_error("--pt-cpu takes FAMILY/MODEL[/STEPPING], such as 6/94, not '%s'",
				argument);
	raw->cpu_family = family;
	raw->cpu_model = model;
	raw->cpu_stepping = stepping;
}

static enum dstrace_decoder parse_decoder(const char *name)
{
	if (!strcmp(name, "fast"))
		return DSTRACE_DECODER_FAST;
	if (!strcmp(name, "libipt"))
		return DSTRACE_DECODER_LIBIPT;
	cli_usage_error("--decoder takes fast or libipt, not '%s'", name);
}

bool input_use_threads(struct input *input)
{
	cpu_set_t cpus;

	input->decoding.flags |= DSTRACE_DECODE_AHEAD;
	if (input->decoding.jobs)
		return input->decoding.jobs > 1;
	return sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) > 1;
}

int input_set_decoding(const struct input *input, struct dstrace_trace *trace,
		       struct dstrace_error *error)
{
	struct dstrace_decoding decoding = input->decoding;

	decoding.size = sizeof(decoding);
	return dstrace_trace_set_decoding(trace, &decoding, error)
		       ?: input->sysroot ? dstrace_trace_set_sysroot(trace, input->sysroot, error)
					 : 0;
}

void input_option(struct input *input, int option, char *argument)
{
	if (option == INPUT_RAW_PT)
		input->raw_path = argument;
	else if (option == INPUT_IMAGE)
		add_image(input, argument);
	else if (option == INPUT_CPU)
		set_cpu(&input->raw, argument);
	else if (option == INPUT_DECODER)
		input->decoding.decoder = parse_decoder(argument);
	else if (option == INPUT_SYSROOT)
		input->sysroot = argument;
	else if (option == INPUT_SAMPLES)
		input->samples = true;
	else if (option == INPUT_JOBS)
		input->decoding.jobs = cli_count_up_to("--jobs", argument, DSTRACE_JOBS_MAX);
	else
		input->recording = argument;
}

static void tell_what_else(const struct dstrace_trace_info *info)
{
	if (info->undecoded)
		cli_message(
			"the recording also holds %s, which dstrace cannot decode; 'perf script' can",
			info->undecoded);
	if (info->samples_beside)
		cli_message("the recording also has %" PRIu64
			    " sample%s; read %s with --samples, in show, hist or export",
			    info->samples_beside, plural(info->samples_beside, "s"),
			    info->samples_beside == 1 ? "it" : "them");
}

struct dstrace_trace *input_open(struct input *input, bool needs_code)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	const char *path = input->recording ?: DEFAULT_RECORDING;
	struct dstrace_trace *trace;
	int err;

	if (input->raw_path && input->samples)
		cli_usage_error("--samples goes with a recording; bare Processor Trace has none");
	if (input->raw_path && input->recording)
		cli_usage_error("name the trace with -i or with --raw-pt, not both");
	if (!input->raw_path && (input->images || input->raw.cpu_family))
		cli_usage_error("--image and --pt-cpu go with --raw-pt; a recording has its own");
	if (input->raw_path && input->sysroot)
		cli_usage_error(
			"--sysroot goes with a recording; with --raw-pt, name each --image");
	if (input->raw_path && !input->images && needs_code)
		cli_usage_error("--raw-pt needs the code that ran: add --image ELF[@BASE]");
	input->raw.size = sizeof(input->raw);
	input->raw.images = input->images;
	input->raw.parts = input->parts;
	if (input->raw_path)
		err = dstrace_trace_open_raw_pt(input->raw_path, &input->raw, &trace, &error);
	else if (input->samples)
		err = dstrace_trace_open_samples(path, &trace, &error);
	else
		err = dstrace_trace_open(path, &trace, &error);
	free(input->images);
	free(input->parts);
	if (!err && needs_code)
		tell_what_else(dstrace_trace_info(trace));
	if (!err && !dstrace_trace_watch_files(trace, &file_watcher, &error) &&
	    !input_set_decoding(input, trace, &error))
		return trace;
	cli_message("%s", error.message);
	dstrace_trace_close(trace);
	return NULL;
}

int input_open_symbols(struct dstrace_trace *trace, struct dstrace_symbols **symbols,
		       struct dstrace_error *error)
{
	const struct dstrace_symbols_options options = { sizeof(options), cli_warn_once, NULL };

	return dstrace_symbols_open(trace, &options, symbols, error);
}

const struct dstrace_kind_info *input_backend(const struct dstrace_trace *trace)
{
	return dstrace_kind_info(dstrace_trace_info(trace)->kind);
}

const char *input_lost_unit(const struct dstrace_trace *trace)
{
	/* What emulation overwrites has not become PT yet. */
	if (dstrace_trace_info(trace)->flags & DSTRACE_TRACE_EMULATED)
		return "record";
	return input_backend(trace)->lost;
}

struct packet_sums {
	uint64_t bytes;
	uint64_t starts;
	uint64_t branches;
};

static void sum_packets(void *context, const char *name, uint64_t count)
{
	struct packet_sums *sums = context;

	if (!strcmp(name, "bytes"))
		sums->bytes = count;
	else if (!strcmp(name, "PSB"))
		sums->starts = count;
	else if (!strcmp(name, "TNT") || !strcmp(name, "TIP"))
		sums->branches += count;
}

void input_explain_nothing(struct dstrace_trace *trace, bool gaps)
{
	struct packet_sums sums = { 0 };

	if (!gaps && dstrace_trace_info(trace)->kind == DSTRACE_TRACE_PT)
		dstrace_trace_count_packets(trace, sum_packets, &sums, NULL);
	if (gaps)
		cli_message("the trace has only gaps; 'dstrace show' gives their reasons");
	else if (input_backend(trace)->has_samples)
		cli_message("no samples were recorded");
	else if (sums.bytes && !sums.starts)
		cli_message("the trace cannot be decoded: its %" PRIu64
			    " bytes have no PSB packet to start from; record with a larger buffer",
			    sums.bytes);
	else if (sums.branches)
		cli_message(
			"the trace has packets of branches, but none that says where they began");
	else if (dstrace_trace_info(trace)->samples_beside)
		cli_message("the branch trace beside those samples is empty");
	else
		cli_message("no branches were recorded");
}

int input_check_unbroken(const struct dstrace_trace *trace, const char *name,
			 struct dstrace_error *error)
{
	if (!input_backend(trace)->has_samples)
		return 0;
	if (dstrace_trace_info(trace)->undecoded) {
		(void)snprintf(
			error->message, sizeof(error->message),
			"%s holds %s, which dstrace cannot decode, and its samples are not enough for that",
			name, dstrace_trace_info(trace)->undecoded);
		return error->code = -ENOTSUP;
	}
	(void)snprintf(
		error->message, sizeof(error->message),
		"%s has samples, and that needs an unbroken trace of branches%s; record with -b pt, bts or emu",
		name,
		dstrace_trace_info(trace)->branch_stacks
			? ": their branch stacks miss what ran between them"
			: "");
	return error->code = -ENOTSUP;
}

bool input_require_branches(const struct dstrace_trace *trace)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;

	if (input_check_unbroken(trace, "this trace", &error))
		cli_message("%s", error.message);
	return !error.code;
}
