// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "common/cli.h"
#include "diff_brief.h"
#include "diff_limits.h"
#include "diff_print.h"

#define CONTEXT 4

/*
 * Threads often differ for no other reason than their timing, and a crash cuts the others short.
 * So the thread that crashed says the most, and one that only ends early the least.
 */
static int weigh(const struct dstrace_diff_pair *pair, pid_t crashed)
{
	const struct dstrace_thread *thread = pair->sides[1].thread;

	if (crashed && thread && thread->tid == crashed)
		return 2;
	return pair->outcome == DSTRACE_DIFF_PARTED;
}

static void print(struct comparison *comparison, pid_t crashed)
{
	const struct dstrace_diff_pair *best = dstrace_diff_pair(comparison->diff, 0);
	struct output *out = &comparison->out;

	for (size_t i = 1; i < comparison->differing; i++) {
		const struct dstrace_diff_pair *pair = dstrace_diff_pair(comparison->diff, i);

		if (weigh(pair, crashed) > weigh(best, crashed))
			best = pair;
	}
	out->fd = STDERR_FILENO;
	if (comparison->differing)
		diff_print_pair(comparison, best);
	else
		output_printf(
			out,
			"The two runs take the same branches outside the system's runtime, so they differ only in values, or in there.\n");
	if (comparison->differing > 1)
		output_printf(out, "%zu threads differ in all; 'dstrace diff' shows the others.\n",
			      comparison->differing);
	if (!diff_is_certain(comparison))
		diff_print_limits(comparison);
	output_flush(out);
}

void diff_print_brief(const char *passing, const char *failing, pid_t crashed)
{
	const struct dstrace_diff_options options = { .size = sizeof(options),
						      .keep = CONTEXT,
						      .builds = true };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	static struct comparison comparison;

	comparison.names[0] = passing;
	comparison.names[1] = failing;
	if (comparison_open(&comparison, &options, NULL, &error))
		cli_message("%s", error.message);
	else
		print(&comparison, crashed);
	comparison_close(&comparison);
}
