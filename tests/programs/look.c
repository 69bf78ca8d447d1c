// SPDX-License-Identifier: GPL-2.0
/*
 * look BACKEND LAST {-p PID | COMMAND...}: records to dstrace.data. Once the file "ready" exists it
 * looks at the threads, and makes the file "looked". It returns the command's status.
 */
#include <dstrace/recorder.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct dstrace_error error = DSTRACE_ERROR_INIT;
static struct dstrace_recorder *recorder;
static struct dstrace_writer *writer;

static void check(int result)
{
	if (result)
		errx(125, "%s", error.message);
}

static bool pump_while_live(void)
{
	poll(&(struct pollfd){ dstrace_recorder_fd(recorder), POLLIN, 0 }, 1, 20);
	check(dstrace_recorder_pump(recorder, writer, &error));
	return dstrace_recorder_status(recorder)->live;
}

int main(int argc, char **argv)
{
	struct dstrace_recorder_options options = { sizeof(options), .flags = DSTRACE_TRACE_USER };
	struct dstrace_writer_options format = { sizeof(format), .command_line = argv };
	struct dstrace_launch launch = { sizeof(launch), .argv = argv + 3 };
	int status = 0;

	if (argc < 4)
		errx(125, "usage: look BACKEND LAST {-p PID | COMMAND...}");
	options.kind = strcmp(argv[1], "pt") ? DSTRACE_TRACE_BTS : DSTRACE_TRACE_PT;
	options.last = strtoul(argv[2], NULL, 10);
	if (!strcmp(argv[1], "emu"))
		options.flags |= DSTRACE_TRACE_EMULATED;
	else if (access("/dev/dstrace", F_OK))
		options.flags |= DSTRACE_TRACE_PERF_EVENT;
	check(dstrace_recorder_open(&options, &recorder, &error));
	dstrace_recorder_describe(recorder, &format);
	check(dstrace_writer_open("dstrace.data", &format, &writer, &error));
	check(dstrace_writer_commit(writer, &error));
	if (!strcmp(argv[3], "-p") && argv[4])
		check(dstrace_recorder_attach(recorder, strtol(argv[4], NULL, 10), writer, &error));
	else
		check(dstrace_recorder_launch(recorder, &launch, &error));

	while (access("ready", F_OK) && pump_while_live())
		;
	check(dstrace_recorder_look(recorder, writer, &error));
	close(open("looked", O_WRONLY | O_CREAT, 0600));
	while (pump_while_live())
		;
	if (launch.pid)
		waitpid(launch.pid, &status, 0);
	check(dstrace_recorder_finish(recorder, writer, &error));
	check(dstrace_writer_close(writer, &error));
	dstrace_recorder_close(recorder);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
