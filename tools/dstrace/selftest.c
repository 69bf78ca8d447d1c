// SPDX-License-Identifier: GPL-2.0
/* dstrace selftest: has the module test the tracing hardware again, and prints its report. */
#include <stdio.h>
#include <stdlib.h>

#include <dstrace/device.h>

#include "selftest.h"

static int run_selftest(int argc, char **argv)
{
	static const struct option known[] = { { 0 } };
	struct dstrace_selftest_result result = { .size = sizeof(result) };
	struct dstrace_error error = DSTRACE_ERROR_INIT;

	cli_next_option(argc, argv, "", known);
	cli_expect_no_operand(argc, argv, "");
	if (dstrace_run_selftest(&result, &error)) {
		cli_message("%s", error.message);
		return EXIT_FAILURE;
	}
	fputs(result.ktap, stdout);
	free(result.ktap);
	if (cli_flush_stdout())
		return EXIT_FAILURE;

	if (result.failed)
		cli_message("ds_selftest failed, and what failed is disabled; see 'dstrace info'");
	else if (result.skipped)
		cli_message("ds_selftest could not run every case; the SKIP lines say why");
	return result.failed || result.skipped ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command selftest_command = {
	.name = "selftest",
	.summary = "test the tracing hardware afresh",
	.help = "Usage: dstrace selftest\n"
		"\n"
		"Runs ds_selftest on every CPU and prints its report as KTAP. Hardware that fails\n"
		"is disabled, and hardware that passes is enabled again. Exits with 0 only if\n"
		"every case ran and passed. Needs root.\n"
		"\n"
		"Example:\n"
		"  sudo dstrace selftest | grep 'not ok'\n",
	.run = run_selftest,
};
