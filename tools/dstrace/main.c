// SPDX-License-Identifier: GPL-2.0
/* The dstrace program: finds the command that its first argument names, and runs it. */
#include <stdio.h>
#include <string.h>

#include "common/cli.h"
#include "diff/diff_command.h"
#include "export/export.h"
#include "files/archive.h"
#include "files/cache.h"
#include "gdb/gdb_command.h"
#include "hist/hist.h"
#include "info.h"
#include "record/record.h"
#include "record/run.h"
#include "selftest.h"
#include "show/show_command.h"

static const struct command *const commands[] = {
	&run_command,	 &record_command, &show_command,     &hist_command,
	&export_command, &diff_command,	  &gdb_command,	     &archive_command,
	&cache_command,	 &info_command,	  &selftest_command, NULL,
};

static int print_help(void)
{
	printf("Usage: dstrace COMMAND [OPTIONS]\n"
	       "\n"
	       "Records every branch that a program takes, and shows how it got where it is.\n"
	       "\n"
	       "Commands:\n");
	for (const struct command *const *command = commands; *command; command++)
		printf("  %-10s %s\n", (*command)->name, (*command)->summary);
	printf("\n"
	       "Examples:\n"
	       "  dstrace run -- ./crash       print the steps that led to a crash\n"
	       "  dstrace record -- ls -l      record every branch in " DEFAULT_RECORDING "\n"
	       "  dstrace show --last 20       print the end of that recording\n"
	       "\n"
	       "'dstrace COMMAND --help' lists the options of a command.\n"
	       "'dstrace --version' prints the version.\n");
	return cli_flush_stdout();
}

int main(int argc, char **argv)
{
	if (argc < 2)
		cli_usage_error("no command given");
	if (argc > 2 && !strcmp(argv[1], "help")) {
		argv[1] = argv[2];
		argv[2] = "--help";
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		return print_help();
	if (!strcmp(argv[1], "--version"))
		return cli_print_version();
	for (const struct command *const *command = commands; *command; command++) {
		if (!strcmp(argv[1], (*command)->name))
			return cli_run(*command, argc - 1, argv + 1);
	}
	cli_usage_error("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command", argv[1]);
}
