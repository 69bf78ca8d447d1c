// SPDX-License-Identifier: GPL-2.0
/* dstrace record and dstrace run. The second records into memory, and shows that. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record.h"
#include "record_options.h"
#include "ring_source.h"
#include "summary.h"
#include "supervisor.h"

struct recording {
	struct job job;
	struct watch watch;
	struct dstrace_recorder *recorder;
	struct dstrace_writer *writer;
	enum dstrace_trace_kind kind;
	int memory;			 /* the file, where the job names no output */
	int pipe;			 /* with -o -: what was standard output */
	const struct observer *observer; /* or NULL */
	int failure_status;
	cpu_set_t first_cpus; /* that we were allowed; none if that has not changed */
	struct dstrace_error error;
	struct dstrace_error warning;
};

/* Or the recording could become our standard error. The command still finds them closed. */
static void occupy_closed_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

/* A whole trace may be too large for memory. */
static int open_nameless_file(struct dstrace_error *error)
{
	const char *folder = getenv("TMPDIR") ?: "/var/tmp";
	char *path = NULL;
	int fd = asprintf(&path, "%s/dstrace.XXXXXX", folder) < 0 ? -1 : mkostemp(path, O_CLOEXEC);

	if (fd < 0) {
		error->code = -errno;
		(void)snprintf(error->message, sizeof(error->message),
			       "cannot keep the trace in %s: %s. Set TMPDIR to another folder.",
			       folder, strerror(errno));
	} else {
		unlink(path);
	}
	free(path);
	return fd;
}

static int open_writer(struct recording *recording, char **argv)
{
	struct dstrace_writer_options options = { .size = sizeof(options), .command_line = argv };
	bool whole = recording->observer || recording->job.to_stdout;

	dstrace_recorder_describe(recording->recorder, &options);
	recording->kind = options.kind;
	if (recording->job.output)
		return dstrace_writer_open(recording->job.output, &options, &recording->writer,
					   &recording->error);
	recording->memory = whole ? open_nameless_file(&recording->error)
				  : memfd_create("dstrace", MFD_CLOEXEC);
	if (whole && recording->memory < 0)
		return recording->error.code;
	return dstrace_writer_open_fd(recording->memory, &options, &recording->writer,
				      &recording->error);
}

/* As under perf, the command then prints on standard error, and cannot spoil the recording. */
static bool take_stdout(struct recording *recording)
{
	recording->pipe = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (recording->pipe < 0) {
		cli_message("cannot write the output: %s", strerror(errno));
		return false;
	}
	if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		close(STDOUT_FILENO);
	return true;
}

/* The header comes first and is finished last, so nothing can be sent before the end. */
static bool send_recording(const struct recording *recording)
{
	static char buffer[128 << 10];
	FILE *out = fdopen(recording->pipe, "w");
	ssize_t size = out ? 1 : -1;

	for (off_t at = 0; size > 0; at += size) {
		size = pread(recording->memory, buffer, sizeof(buffer), at);
		if (size > 0 && !fwrite(buffer, size, 1, out))
			size = -1;
	}
	if (out && !fclose(out) && !size)
		return true;
	cli_message("cannot write the output: %s", strerror(errno));
	return false;
}

static int save_kernel(struct recording *recording)
{
	int result = 0;

	if (recording->job.recorder.flags & DSTRACE_TRACE_KERNEL)
		result = dstrace_writer_kernel_symbols(recording->writer, "/", &recording->error);
	if (result != -EPERM)
		return result;
	/* It matters only if tracing starts. */
	recording->warning = recording->error;
	return 0;
}

/* On a traced CPU, mapping the rings and writing them would add to the trace. */
static void leave_traced_cpus(struct recording *recording)
{
	const struct job *job = &recording->job;
	cpu_set_t allowed;

	if (!job->cpu_count || sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	recording->first_cpus = allowed;
	for (size_t i = 0; i < job->cpu_count; i++)
		CPU_CLR(job->cpus[i], &allowed);
	/* If all are traced, this fails. */
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

static void prepare_child(void *context)
{
	struct recording *recording = context;

	if (CPU_COUNT(&recording->first_cpus))
		sched_setaffinity(0, sizeof(recording->first_cpus), &recording->first_cpus);
	watch_restore_signals(&recording->watch);
}

static int launch(struct recording *recording)
{
	struct dstrace_launch launch = {
		.size = sizeof(launch),
		.argv = recording->job.command,
		.prepare = prepare_child,
		.context = recording,
	};
	int result = dstrace_recorder_launch(recording->recorder, &launch, &recording->error);

	if (!result)
		recording->watch.child = launch.pid;
	else if (launch.exec_errno)
		recording->failure_status =
			launch.exec_errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
	return result;
}

static int start(struct recording *recording, char **argv)
{
	struct dstrace_error *error = &recording->error;
	struct job *job = &recording->job;
	int result = backend_open(job, &recording->recorder, error);

	leave_traced_cpus(recording);
	result = result ?: open_writer(recording, argv);
	if (!result && recording->kind != DSTRACE_TRACE_PT)
		result = save_kernel(recording);
	if (!result && job->cpu_count)
		result = dstrace_recorder_attach_cpus(recording->recorder, job->cpus,
						      job->cpu_count, recording->writer, error);
	if (!result && job->pid)
		result = dstrace_recorder_attach(recording->recorder, job->pid, recording->writer,
						 error);
	if (!result && job->command)
		result = launch(recording);
	/* PT needs the kernel's code as our hooks have patched it. */
	if (!result && recording->kind == DSTRACE_TRACE_PT)
		result = save_kernel(recording);
	return result ?: dstrace_writer_commit(recording->writer, error);
}

static int trace(struct recording *recording, char **argv)
{
	struct dstrace_error *error = &recording->error;
	int result = start(recording, argv), closed;

	if (!result && recording->warning.code)
		cli_message("%s", recording->warning.message);
	if (!result && !recording->job.command)
		cli_message("recording; press Ctrl-C to stop");
	result = result
			 ?: watch_pump(&recording->watch, recording->recorder, recording->writer,
				       error);
	result = result ?: dstrace_recorder_finish(recording->recorder, recording->writer, error);
	closed = dstrace_writer_close(recording->writer, result ? NULL : error);
	return result ?: closed;
}

static bool show_flight(struct recording *recording)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);
	struct job *job = &recording->job;
	struct dstrace_trace *trace;
	bool shown;

	if (job->output ? dstrace_trace_open(job->output, &trace, &recording->error)
			: dstrace_trace_open_fd(recording->memory, "the flight recording", &trace,
						&recording->error)) {
		cli_message("%s", recording->error.message);
		return false;
	}
	job->show.final_tid = status->stopped_tid ?: status->fatal_tid ?: recording->watch.child;
	if (job->show.format == FORMAT_TEXT && recording->kind != DSTRACE_TRACE_PEBS) {
		job->show.fold = true;
		job->show.last = job->show.lines ? FOLD_WINDOW / 2 : job->show.last;
		job->show.final_stack = status->stopped_tid || status->fatal_signal;
		job->show.final_ip = status->stopped_tid ? 0 : status->fatal_ip;
	}
	shown = show_trace(trace, &job->show, STDERR_FILENO) == EXIT_SUCCESS;
	if (job->show.format == FORMAT_TEXT)
		verdict_crash(status, trace);
	dstrace_trace_close(trace);
	return shown;
}

static bool report_recording(struct recording *recording)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);

	cli_message("wrote %" PRIu64 " %s of %" PRIu64 " %s%s to %s", status->records,
		    recording->kind == DSTRACE_TRACE_PT	    ? "bytes of PT"
		    : recording->kind == DSTRACE_TRACE_PEBS ? "samples"
							    : "branches",
		    status->threads, recording->job.cpu_count ? "CPU" : "thread",
		    plural(status->threads, "s"), recording->job.output ?: "standard output");
	return true;
}

static void glance(void *context)
{
	struct recording *recording = context;
	struct dstrace_trace *trace;

	if (dstrace_writer_flush(recording->writer, NULL) ||
	    dstrace_trace_open_fd(recording->memory, "the recording", &trace, NULL))
		return;
	recording->observer->glance(recording->observer->context, trace);
	dstrace_trace_close(trace);
}

static bool hand_over(struct recording *recording)
{
	struct dstrace_trace *trace;
	bool taken;

	if (dstrace_trace_open_fd(recording->memory, "the recording", &trace, &recording->error)) {
		cli_message("%s", recording->error.message);
		return false;
	}
	taken = recording->observer->conclude(recording->observer->context, trace);
	dstrace_trace_close(trace);
	return taken;
}

static int do_job(int argc, char **argv, bool (*conclude)(struct recording *),
		  const struct observer *observer)
{
	static struct recording recording = { .error = DSTRACE_ERROR_INIT };
	bool succeeded;
	int status;

	job_parse(&recording.job, argc, argv, conclude != show_flight);
	if (observer) {
		recording.observer = observer;
		recording.job.output = NULL;
		recording.watch.tick = observer->glance ? glance : NULL;
		recording.watch.context = &recording;
	}
	recording.failure_status = recording.job.command ? EXIT_OWN_FAILURE : EXIT_FAILURE;
	if (recording.job.to_stdout && !take_stdout(&recording))
		return recording.failure_status;
	occupy_closed_streams();
	if (!watch_begin(&recording.watch))
		return recording.failure_status;

	succeeded = !trace(&recording, argv);
	if (succeeded) {
		succeeded = (!recording.job.to_stdout || send_recording(&recording)) &&
			    conclude(&recording);
		verdict_losses(dstrace_recorder_status(recording.recorder));
	} else {
		cli_message("%s", recording.error.message);
	}

	/* After a failure the command is still running, and now runs on untraced. */
	dstrace_recorder_close(recording.recorder);
	status = watch_exit_status(&recording.watch);
	return succeeded ? status : recording.failure_status;
}

static int run(int argc, char **argv)
{
	return do_job(argc, argv, show_flight, NULL);
}

static int record(int argc, char **argv)
{
	return do_job(argc, argv, report_recording, NULL);
}

int record_observed(int argc, char **argv, const struct observer *observer)
{
	return do_job(argc, argv, hand_over, observer);
}

#define COMMON_OPTIONS                                                                                \
	"  -b, --backend NAME   auto (the default), pt, bts, pebs, or emu, which needs no hardware\n" \
	"  --stop-on FUNCTION   end the trace when any thread gets there\n"                           \
	"  --range FUNCTION     PT: trace only there; also FUNCTION@FILE or START-END\n"              \
	"  --pt TERMS           PT: settings as perf has them, such as cyc,psb_period=2\n"            \
	"  -e, --event EVENT    PEBS: instructions (the default), branches, loads, stores, rNNNN\n"   \
	"  -c, --count PERIOD   PEBS: sample one event in so many\n"                                  \
	"  --min-latency N      PEBS: only loads that take more than N cycles\n"                      \
	"  --kernel             the kernel's branches too; needs root\n"                              \
	"  --buffer SIZE        the ring of each thread or CPU, such as 64k or 4M\n"

const struct command run_command = {
	.name = "run",
	.summary = "run a command, and print its last branches",
	.help = "Usage: dstrace run [OPTIONS] -- COMMAND [ARGUMENT...]\n"
		"\n"
		"Runs COMMAND under a flight recorder. When it ends, however it ends, prints the\n"
		"last branches of each thread on standard error, and exits with its status.\n"
		"Loops are folded, and after a crash the call stack comes first.\n"
		"\n"
		"  --last N             how many branches of each thread (default: 20 lines)\n"
		"  --format FORMAT      text (the default), raw or json\n"
		"  --switches           also when and why each thread left a CPU and came back\n"
		"  --registers          also the registers of each sample\n"
		"  -o, --output FILE    keep the recording too\n" COMMON_OPTIONS "\n"
		"Examples:\n"
		"  dstrace run -- ./crash\n"
		"  dstrace run --last 200 -o crash.data -- ./server --port 8080\n",
	.run = run,
};

const struct command record_command = {
	.name = "record",
	.summary = "record every branch of a command, a process or CPUs",
	.help = "Usage: dstrace record [OPTIONS] (-- COMMAND [ARGUMENT...] | -p PID | -C CPUS)\n"
		"\n"
		"Records every branch, with threads and children, in a file that 'dstrace show'\n"
		"and perf can read. With -p or -C it ends on Ctrl-C or SIGTERM, and leaves what it\n"
		"traced running.\n"
		"\n"
		"  -o, --output FILE    default " DEFAULT_RECORDING
		"; an old one becomes FILE.old. With -,\n"
		"                       standard output at the end, and COMMAND's goes to standard error\n"
		"  -p, --pid PID        every thread of a running process\n"
		"  -C, --cpu CPUS       all that runs on CPUs such as 0-3,8, while COMMAND does if\n"
		"                       there is one; with -p (PT), only that process; needs root\n"
		"  --last N             overwrite, and keep at least the last N of each thread\n"
		"  --drain-period MS    how far the file may lag behind (default 10), or off\n" COMMON_OPTIONS
		"\n"
		"Examples:\n"
		"  dstrace record -- ls -l\n"
		"  dstrace record --last 100000 -p \"$(pidof server)\"\n"
		"  dstrace record -e loads -c 1000 --min-latency 30 -- ./server\n"
		"  sudo dstrace record -C 0 --kernel -- sleep 1\n",
	.run = record,
};
