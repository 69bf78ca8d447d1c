// SPDX-License-Identifier: GPL-2.0
/* Tries each source of rings in turn, and tells the user why the module was not used. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <dstrace/device.h>

#include "common/cli.h"
#include "ring_source.h"

static bool may_emulate(const struct record_options *options)
{
	return !options->recorder.kind && options->recorder.flags == DSTRACE_TRACE_USER &&
	       !options->recorder.range_count && !options->recorder.pt_terms &&
	       !options->recorder.event && !options->recorder.sample_period &&
	       !options->recorder.min_latency;
}

/* As opposed to a bad request, which every source would refuse. */
static bool module_is_unavailable(int result)
{
	return result == -ENODEV || result == -EACCES || result == -EOPNOTSUPP;
}

static int first_sentence_length(const char *text)
{
	const char *stop = strstr(text, ". ");

	return stop ? stop - text : (int)strlen(text);
}

static int open_with(const struct record_options *options, unsigned int flag,
		     struct dstrace_recorder **recorder, struct dstrace_error *error)
{
	struct dstrace_recorder_options wanted = options->recorder;

	wanted.flags |= flag;
	if (flag == DSTRACE_TRACE_EMULATED && options->emulated_history)
		wanted.history = options->emulated_history;
	return dstrace_recorder_open(&wanted, recorder, error);
}

/* Another driver would be no better on hardware that has failed ds_selftest. */
static bool hardware_is_faulty(void)
{
	for (int kind = 1; dstrace_kind_info(kind); kind++) {
		struct dstrace_backend_info info = { .size = sizeof(info) };

		if (!dstrace_get_backend(kind, &info, NULL) && info.state == DSTRACE_BACKEND_FAILED)
			return true;
	}
	return false;
}

static void announce_driver(const struct dstrace_recorder *recorder, int module_result)
{
	struct dstrace_writer_options taken = { .size = sizeof(taken) };

	dstrace_recorder_describe(recorder, &taken);
	cli_message("using the kernel's own %s driver, because the dstrace module %s; it would add "
		    "--kernel and -C, need no ptrace, and leave fewer gaps",
		    dstrace_trace_kind_name(taken.kind),
		    module_result == -ENODEV   ? "is not loaded"
		    : module_result == -EACCES ? "needs the group dstrace"
					       : "cannot do this here");
}

/* Adds why the kernel's own driver failed, if that is something that the user can change. */
static void add_reason(struct dstrace_error *error, const struct dstrace_error *driver)
{
	size_t length = strlen(error->message);

	if (driver->code && driver->code != -EOPNOTSUPP)
		snprintf(error->message + length, sizeof(error->message) - length,
			 ". Without the module: %.256s", driver->message);
}

static int emulate_instead(const struct record_options *options, const struct dstrace_error *driver,
			   struct dstrace_recorder **recorder, struct dstrace_error *error)
{
	struct dstrace_error why = *error;
	int result = open_with(options, DSTRACE_TRACE_EMULATED, recorder, error);
	size_t length = first_sentence_length(why.message);
	/* A second sentence is advice for a machine on which no module would help. */
	bool would_help = why.code != -EOPNOTSUPP && !why.message[length];

	snprintf(why.message + length, sizeof(why.message) - length, "%s",
		 would_help ? ". It would add speed, -C and --kernel" : "");
	add_reason(&why, driver);
	if (result || !options->repeated)
		cli_message("%s%s", result ? "" : "emulating, because ", why.message);
	return result;
}

int ring_source_open(const struct record_options *options, struct dstrace_recorder **recorder,
		     struct dstrace_error *error)
{
	struct dstrace_error driver = DSTRACE_ERROR_INIT;
	int result =
		open_with(options, options->emulated ? DSTRACE_TRACE_EMULATED : 0, recorder, error);

	if (options->emulated || !module_is_unavailable(result))
		return result;
	if (!hardware_is_faulty() &&
	    !open_with(options, DSTRACE_TRACE_PERF_EVENT, recorder, &driver)) {
		if (!options->repeated)
			announce_driver(*recorder, result);
		return 0;
	}
	if (may_emulate(options))
		return emulate_instead(options, &driver, recorder, error);
	add_reason(error, &driver);
	return result;
}
