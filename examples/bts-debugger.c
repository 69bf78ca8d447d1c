// SPDX-License-Identifier: GPL-2.0
/*
 * bts-debugger COMMAND [ARGUMENT...]
 *
 * A minimal debugger that uses the ptrace BTS interface: it runs a command,
 * and at its first signal prints the branches that led there.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <dstrace/ptrace.h>

#define BRANCHES 16

static void print_branches(pid_t child)
{
	struct bts_struct records[BRANCHES];
	long count = ptrace_bts(PTRACE_BTS_DRAIN, child, records, (void *)sizeof(records));

	if (count < 0)
		err(1, "PTRACE_BTS_DRAIN");
	for (long i = 0; i < count; i++)
		printf("0x%" PRIx64 " -> 0x%" PRIx64 "\n", records[i].variant.lbr.from,
		       records[i].variant.lbr.to);
}

int main(int argc, char **argv)
{
	struct ptrace_bts_config config = {
		.size = BRANCHES * sizeof(struct bts_struct),
		.flags = PTRACE_BTS_O_ALLOC | PTRACE_BTS_O_TRACE,
	};
	pid_t child;
	int status;

	if (argc < 2)
		errx(2, "usage: bts-debugger COMMAND [ARGUMENT...]");
	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
		errx(1, "%s did not start", argv[1]);
	ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL);

	if (ptrace_bts(PTRACE_BTS_CONFIG, child, &config, (void *)sizeof(config)) < 0)
		err(1, "PTRACE_BTS_CONFIG");
	ptrace(PTRACE_CONT, child, NULL, NULL);
	if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
		errx(1, "%s ended without a signal", argv[1]);

	printf("%s; its last branches, oldest first:\n", strsignal(WSTOPSIG(status)));
	print_branches(child);
	return 0;
}
