/* SPDX-License-Identifier: GPL-2.0 */
/* The options that name the trace which a command reads. */
#ifndef INPUT_H
#define INPUT_H

#include <dstrace/symbols.h>
#include <dstrace/trace.h>

#include "cli.h"

enum {
	INPUT_RAW_PT = 256,
	INPUT_IMAGE,
	INPUT_CPU,
	INPUT_DECODER,
	INPUT_JOBS,
	INPUT_SYSROOT,
	INPUT_SAMPLES,
	INPUT_OPTIONS_END,
};

/* clang-format off */
#define SYSROOT_OPTION { "sysroot", required_argument, NULL, INPUT_SYSROOT }
#define SYSROOT_HELP \
	"  --sysroot DIR      the recorded machine's files are below this folder\n"

#define INPUT_OPTIONS \
	SYSROOT_OPTION, \
	{ "input", required_argument, NULL, 'i' }, \
	{ "samples", no_argument, NULL, INPUT_SAMPLES }, \
	{ "raw-pt", required_argument, NULL, INPUT_RAW_PT }, \
	{ "image", required_argument, NULL, INPUT_IMAGE }, \
	{ "pt-cpu", required_argument, NULL, INPUT_CPU }, \
	{ "decoder", required_argument, NULL, INPUT_DECODER }, \
	{ "jobs", required_argument, NULL, INPUT_JOBS }

#define INPUT_HELP \
	"  -i, --input FILE   the recording (default " DEFAULT_RECORDING "), or - for standard input\n" \
	SYSROOT_HELP \
	"  --samples          read the samples that perf recorded beside a branch trace\n" \
	"  --raw-pt FILE      instead, bare Processor Trace from another tool\n" \
	"  --image ELF[@BASE] a program, library or core file that it ran; may be repeated.\n" \
	"                     Flat code is FILE@BASE, and a part of a file FILE:FROM-TO@BASE\n" \
	"  --pt-cpu F/M[/S]   the family, model and stepping that made it, for their errata\n" \
	"  --decoder NAME     for PT: fast (the default), or libipt as a reference\n" \
	"  --jobs N           threads that decode PT (default: one a CPU, up to 4)\n"
/* clang-format on */

/* It starts as all zeros. */
struct input {
	const char *recording;
	const char *raw_path;
	const char *sysroot;
	bool samples;
	struct dstrace_image *images;
	struct dstrace_image_part *parts;
	struct dstrace_raw_pt raw;
	struct dstrace_decoding decoding;
};

/* Takes one of INPUT_OPTIONS. A bad @argument is a usage error. */
void input_option(struct input *input, int option, char *argument);

/* Lets cursors decode on other threads. Returns whether --jobs and the CPUs allow any. */
bool input_use_threads(struct input *input);

/* Applies --decoder, --jobs and --sysroot to a trace that input_open() did not open. */
int input_set_decoding(const struct input *input, struct dstrace_trace *trace,
		       struct dstrace_error *error);

/* Frees the images of @input, so call it once. NULL after a message. */
struct dstrace_trace *input_open(struct input *input, bool needs_code);

/* dstrace_symbols_open(), with a warning for each file that cannot be read. */
int input_open_symbols(struct dstrace_trace *trace, struct dstrace_symbols **symbols,
		       struct dstrace_error *error);

/* What the library knows of the backend that made @trace. Never NULL. */
const struct dstrace_kind_info *input_backend(const struct dstrace_trace *trace);

/* What a thread's @overwritten counts. */
const char *input_lost_unit(const struct dstrace_trace *trace);

/* Says why a trace, which had no filter, gave nothing to show. It may have had @gaps. */
void input_explain_nothing(struct dstrace_trace *trace, bool gaps);

/* Fails for a trace of samples, which @error calls @name. */
int input_check_unbroken(const struct dstrace_trace *trace, const char *name,
			 struct dstrace_error *error);

/* False, after a message, for a trace of samples. */
bool input_require_branches(const struct dstrace_trace *trace);

#endif
