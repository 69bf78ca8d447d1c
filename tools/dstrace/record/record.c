// SPDX-License-Identifier: GPL-2.0
/* dstrace record, and the same recording for a command that reads it at once. */
#include <inttypes.h>

#include "common/file_watcher.h"
#include "record.h"
#include "recording.h"

/* Of record_for_consumer(). */
static const struct trace_consumer *consumer;

static bool report_recording(struct recording *recording)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);

	cli_message("wrote %" PRIu64 " %s of %" PRIu64 " %s%s to %s",
		    status->branches ?: status->records,
		    status->branches ? dstrace_kind_info(DSTRACE_TRACE_BTS)->records
				     : recording->backend->records,
		    status->threads, recording->options.cpu_count ? "CPU" : "thread",
		    plural(status->threads, "s"), recording->name);
	if (recording->options.compress && recording->backend->needs_code)
		cli_message("perf cannot read compressed PT; for perf, unpack it with 'zstd -d'");
	return true;
}

static void preview(void *context)
{
	struct recording *recording = context;
	struct dstrace_trace *trace;

	if (dstrace_writer_flush(recording->writer, NULL) ||
	    dstrace_trace_open_fd(recording->file, "the recording", &trace, NULL))
		return;
	dstrace_trace_watch_files(trace, &file_watcher, NULL);
	consumer->preview(consumer->context, trace);
	dstrace_trace_close(trace);
}

static bool pass_to_consumer(struct recording *recording)
{
	struct dstrace_trace *trace = recording_read_back(recording, "the recording");
	bool taken = trace && consumer->finish(consumer->context, trace);

	dstrace_trace_close(trace);
	return taken;
}

int record_for_consumer(int argc, char **argv, const struct trace_consumer *reader)
{
	static struct recording recording = { .keeps_no_file = true, .reads_back = true };

	consumer = reader;
	record_options_parse(&recording.options, argc, argv, true);
	recording.options.output = NULL;
	recording.supervisor.tick = consumer->preview ? preview : NULL;
	if (!recording_prepare(&recording))
		return recording.failure_status;
	return recording_make(&recording, argv, pass_to_consumer);
}

static int record(int argc, char **argv)
{
	static struct recording recording;

	record_options_parse(&recording.options, argc, argv, true);
	if (!recording_prepare(&recording))
		return recording.failure_status;
	return recording_make(&recording, argv, report_recording);
}

const struct command record_command = {
	.name = "record",
	.summary = "record every branch of a command, a process or CPUs",
	.help = "Usage: dstrace record [OPTIONS] (-- COMMAND [ARGUMENT...] | -p PID | -C CPUS)\n"
		"\n"
		"Records every branch, with threads and children, in a file that 'dstrace show'\n"
		"and perf can read. With -p or -C it ends on Ctrl-C or SIGTERM, and leaves what it\n"
		"traced running. It stops tracing before the disk is full.\n"
		"\n"
		"  -o, --output FILE    default " DEFAULT_RECORDING
		"; an old one becomes FILE.old. With -,\n"
		"                       standard output at the end, and COMMAND's goes to standard error\n"
		"  -p, --pid PID        every thread of a running process\n"
		"  -C, --cpu CPUS       all that runs on CPUs such as 0-3,8, while COMMAND does if\n"
		"                       there is one; with -p (PT), only that process; needs root\n"
		"  --last N             overwrite, and keep at least the last N of each thread\n"
		"  --drain-period MS    how far the file may lag behind (default 10), or off\n" RECORD_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  dstrace record -- ls -l\n"
		"  dstrace record -z --max-size 2G -- ./server\n"
		"  dstrace record --last 100000 -p \"$(pidof server)\"\n"
		"  dstrace record -e loads -c 1000 --min-latency 30 -- ./server\n"
		"  sudo dstrace record -C 0 --kernel -- sleep 1\n",
	.run = record,
};
